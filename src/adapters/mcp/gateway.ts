import { noSuchTool } from "./catalog.ts";
import { type Front, OWN_INFO } from "./front.ts";
import { type GuardParts, guardOf } from "./guard.ts";
import { Member } from "./member.ts";
import { prefixIn, prefixOf, readerOn } from "./names.ts";
import { Offerings } from "./offerings.ts";
import type { UpstreamServer } from "./upstream-transport.ts";

/** Many servers as one. Their tools and prompts are `SERVER__NAME`. */
export function gatewayFront(
  servers: Record<string, UpstreamServer>,
  parts: GuardParts,
  closing: AbortSignal,
): Front {
  function returned(): void {
    parts.toolsChanged();
    for (const list of ["prompts", "resources"]) {
      parts.announce({ method: `notifications/${list}/list_changed` });
    }
  }
  const members = new Map(
    Object.entries(servers).map(([name, server]) => [
      prefixOf(name),
      new Member(guardOf(server, parts, name), { closing, returned, notice: parts.notice }),
    ]),
  );
  const all = [...members.values()];
  const offerings = new Offerings(all);
  return {
    guards: all.map(({ guard }) => guard),
    guardOf(tool) {
      const member = members.get(prefixIn(tool) ?? "");
      if (member) return member.guard;
      throw noSuchTool(tool);
    },
    readerOf: async (uri) => readerOn((await offerings.ownerOf(uri)).name),
    async introduce(era) {
      const told = [...members].map(async ([prefix, member]) => {
        const real = await member.ifPresent(({ upstream }) => upstream.connection());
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
        instructions: (await Promise.all(told)).filter(Boolean).join("\n\n") || undefined,
        passesLogLevel: false,
      };
    },
    async tools() {
      const lists = all.map((member) => member.ifPresent(({ catalog }) => catalog.relisted()));
      return (await Promise.all(lists)).filter((tools) => tools !== undefined);
    },
    pass: (request, caller) => offerings.answer(request, caller),
    async notify(notification) {
      await Promise.allSettled(all.map(({ guard }) => guard.upstream.notifyIfUp(notification)));
    },
  };
}
