import { messageOf } from "../../fault.ts";
import { noSuchTool } from "./catalog.ts";
import { type Front, OWN_INFO } from "./front.ts";
import { type GuardParts, guardOf } from "./guard.ts";
import { Member } from "./member.ts";
import { prefixIn, prefixOf, readerOn } from "./names.ts";
import { Offerings } from "./offerings.ts";
import type { McpGatewayOptions } from "./options.ts";
import type { UpstreamTool } from "./upstream.ts";

/** Many servers as one. Their tools and prompts are `SERVER__NAME`. */
export function gatewayFront(
  { servers, onFirstList }: Pick<McpGatewayOptions, "servers" | "onFirstList">,
  parts: GuardParts,
  closing: AbortSignal,
): Front {
  function returned(): void {
    parts.toolsChanged();
    for (const list of ["prompts", "resources"]) {
      parts.announce({ method: `notifications/${list}/list_changed` });
    }
  }
  let told = Promise.resolve();
  function tellOf(tools: UpstreamTool[]): Promise<void> {
    told = told
      .then(async () => {
        if (!onFirstList || closing.aborted) return;
        await onFirstList(tools);
        await parts.views.read();
      })
      .catch((error) => parts.notice(`The tools were not recorded. ${messageOf(error)}`));
    return told;
  }
  const memberParts = { closing, returned, cameLate: tellOf, notice: parts.notice };
  const members = new Map(
    Object.entries(servers).map(([name, server]) => [
      prefixOf(name),
      new Member(guardOf(server, parts, name), memberParts),
    ]),
  );
  const all = [...members.values()];
  const offerings = new Offerings(all);
  let started: Promise<void> | undefined;
  return {
    guards: all.map(({ guard }) => guard),
    guardOf(tool) {
      const member = members.get(prefixIn(tool) ?? "");
      if (member) return member.guard;
      throw noSuchTool(tool);
    },
    readerOf: async (uri) => readerOn((await offerings.ownerOf(uri)).name),
    async introduce(era) {
      started ??= Promise.all(all.map((member) => member.start())).then((lists) =>
        tellOf(lists.flat()),
      );
      // Otherwise the lists are not waited for: a server may first want the client's roots.
      if (onFirstList) await started;
      const texts = [...members].map(async ([prefix, member]) => {
        const real = await member.connection();
        if (!real) return member.signInNeeded;
        const text = real.getInstructions();
        return text && `The server whose tools start with ${prefix}__ says:\n${text}`;
      });
      return {
        info: OWN_INFO,
        // A server that is away now may bring any of these.
        capabilities: {
          tools: { listChanged: true },
          prompts: { listChanged: true },
          resources: { listChanged: true, subscribe: era === "legacy" },
          completions: {},
          logging: {},
        },
        instructions: (await Promise.all(texts)).filter(Boolean).join("\n\n") || undefined,
        passesLogLevel: false,
      };
    },
    async tools() {
      const lists = all.map((member) => member.tools());
      return (await Promise.all(lists)).filter((tools) => tools !== undefined);
    },
    pass: (request, caller) => offerings.answer(request, caller),
    async notify(notification) {
      await Promise.allSettled(all.map(({ guard }) => guard.upstream.notifyIfUp(notification)));
    },
  };
}
