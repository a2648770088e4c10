import { Argument, type Command } from "commander";
import { pino } from "pino";
import { check } from "../../actions/inputs.ts";
import { type ChannelName, channelNames } from "../../actions/notice.ts";
import { readChannelsConfig } from "../../channels/config.ts";
import { type CheckResult, openChannels } from "../../channels/open.ts";
import { slackManifest } from "../../channels/slack/manifest.ts";
import { turnOff } from "../../channels/subscriptions.ts";
import { AskfirstError } from "../../fault.ts";
import type { Core } from "../../gate/core.ts";
import { type DeadLetter, listDeadLetters, retryDeadLetters } from "../../gate/dead-letters.ts";
import { escapeHidden } from "../../json/quote.ts";
import { formatDuration } from "../../messages/format.ts";
import { type Actor, DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { personInput } from "../../people/inputs.ts";
import { tenantOption } from "../access.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson, printList } from "../output.ts";
import { withStore } from "../store.ts";

export const channels: Define = (group) => {
  group
    .command("test")
    .description("send a real message through each configured channel")
    .option("--to <email>", "who gets the mail and the direct message (default: an admin)")
    .addOption(tenantOption())
    .option("--json", "print JSON")
    .action(async ({ to, tenant = DEFAULT_TENANT, json }, command) => {
      const results = await test(command, tenant, to);
      if (json) printJson(results);
      else for (const result of results) print(wordResult(result));
      if (results.some(({ ok }) => !ok)) process.exitCode = 1;
    });

  group
    .command("status")
    .description("show what waits in the outbox, for each channel")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const counts = await withStore(command, (core) => core.outbox.counts(core.now()));
      printList(counts, json, 'No channel is on. "askfirst serve" turns them on.', (each) => ({
        channel: each.channel,
        waiting: String(each.waiting),
        oldest: each.waiting > 0 ? formatDuration(Math.max(each.lagMs, 1000), "en") : "",
        "dead letters": String(each.dead),
      }));
    });

  group
    .command("off")
    .description("stop writing notices for a channel that no server sends any more")
    .addArgument(new Argument("<channel>").choices(channelNames))
    .action(async (channel: ChannelName, _options, command) => {
      await withStore(command, (core) => turnOff(core, channel));
      note(`The ${channel} channel is off. A server that has its settings turns it on again.`);
    });

  group
    .command("dead-letters")
    .description("list the notices that were given up")
    .addOption(tenantOption())
    .option("--json", "print JSON")
    .action(async ({ tenant = DEFAULT_TENANT, json }, command) => {
      const all: DeadLetter[] = [];
      await withStore(command, async (core) => {
        for await (const page of pages(core, operator(tenant, "cli"))) all.push(...page);
      });
      printList(all, json, "There are no dead letters.", (letter) => ({
        id: letter.id,
        channel: letter.channel,
        event: letter.event,
        to: letter.recipient ?? "",
        error: letter.error,
      }));
    });

  group
    .command("retry")
    .description("send dead letters again")
    .argument("[id...]")
    .option("--all", "every dead letter of the tenant")
    .addOption(tenantOption())
    .action(async (named: string[], { all = false, tenant = DEFAULT_TENANT }, command) => {
      if (all === named.length > 0) {
        throw new AskfirstError("invalid_request", "Give either the ids of dead letters or --all.");
      }
      const by = operator(tenant, "cli");
      let count = 0;
      await withStore(command, async (core) => {
        for await (const page of all ? pages(core, by) : [named.map((id) => ({ id }))]) {
          count += await retryDeadLetters(core, by, { ids: page.map(({ id }) => id) });
        }
      });
      note(`${count} back in the outbox, for "askfirst serve" to send.`);
    });

  group
    .command("slack-manifest")
    .description("print the manifest from which to create the Slack app")
    .option("--http", "take clicks at ASKFIRST_PUBLIC_URL, not by Socket Mode")
    .action(({ http }) => {
      const url = process.env.ASKFIRST_PUBLIC_URL;
      if (http && !url?.startsWith("https://")) {
        const message = "--http needs ASKFIRST_PUBLIC_URL, starting with https://.";
        throw new AskfirstError("invalid_request", message);
      }
      printJson(slackManifest(http ? url : undefined));
    });
};

async function test(command: Command, tenant: string, to?: string): Promise<CheckResult[]> {
  const config = readChannelsConfig(process.env);
  if (!Object.values(config).some(Boolean)) {
    throw new AskfirstError(
      "invalid_request",
      "No channel is configured. Set ASKFIRST_SLACK_BOT_TOKEN, ASKFIRST_SMTP_URL or ASKFIRST_WEBHOOK_URL.",
    );
  }
  const named =
    to === undefined ? undefined : { email: check(personInput.shape.email, to, "--to") };
  return withStore(command, async (core) => {
    const people = await core.records.people(tenant);
    const opened = await openChannels(core, config, pino({ enabled: false }));
    return opened.test(tenant, named ?? people.find(({ roles }) => roles.includes("admin")));
  });
}

function wordResult({ channel, step, ok, problem }: CheckResult): string {
  const line = `${ok ? "ok    " : "FAILED"}  ${channel.padEnd(7)}  ${escapeHidden(step)}`;
  return problem === undefined ? line : `${line}\n${" ".repeat(17)}${escapeHidden(problem)}`;
}

async function* pages(core: Core, by: Actor): AsyncGenerator<DeadLetter[]> {
  for (let cursor: string | undefined; ; ) {
    const { items, next } = await listDeadLetters(core, by, cursor);
    if (items.length > 0) yield items;
    if (next === null) return;
    cursor = next;
  }
}
