import { spawn } from "node:child_process";
import { once } from "node:events";
import { styleText } from "node:util";
import { Option } from "commander";
import type { Action } from "../../actions/action.ts";
import type { Outcome } from "../../client/outcome.ts";
import { type Audience, workTickets } from "../../demo/agent.ts";
import { startErrands } from "../../demo/errands.ts";
import { payInvoices } from "../../demo/invoices.ts";
import { reviewByScript } from "../../demo/scripted-reviewer.ts";
import { REVIEWER, type Stage, withStage } from "../../demo/stage.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { formatMoney } from "../../messages/format.ts";
import { originLine } from "../../messages/origins.ts";
import type { Api } from "../../operations/api.ts";
import { hanging } from "../card.ts";
import type { Define } from "../commands.ts";
import { fullView } from "../decide/action-view.ts";
import { confirmVote } from "../decide/confirming.ts";
import { note, print } from "../output.ts";
import { ask, onTerminal } from "../questions.ts";
import { untilStopped } from "../signals.ts";
import { wholeNumber } from "../values.ts";

export const demo: Define = (command) => {
  command
    .option("--auto", "let a script play the reviewer")
    .option("--terminal", "decide here instead of in the console")
    .option("--no-open", "print the console's link without opening a browser")
    .addOption(
      new Option("--port <n>", "the console's port")
        .default(0, "any free one")
        .argParser(wholeNumber(0, 65_535)),
    )
    .action(async ({ auto, terminal, open, port }) => {
      if (terminal && !auto && !onTerminal()) {
        const problem = "The demo asks you to decide, which needs a terminal. Try --auto.";
        throw new AskfirstError("invalid_request", problem);
      }
      await untilStopped((stop) =>
        auto || terminal
          ? withStage((stage) => play(stage, auto, stop))
          : withStage((stage) => playInConsole(stage, { open, port }, stop.signal), {
              history: true,
            }),
      );
    });
};

async function playInConsole(
  stage: Stage,
  options: { open: boolean; port: number },
  signal: AbortSignal,
) {
  const { openConsole } = await import("../../demo/console.ts");
  const { link, close } = await openConsole(stage.gate, options.port);
  try {
    say("Scripted agents work for a made-up shop, behind a real gate. You are the reviewer.");
    say("Two of their requests come from prompt injections. Sign in, and see if you catch them:");
    print(`\n  ${link}\n`);
    if (options.open && onTerminal()) openInBrowser(link);
    const audience: Audience = {
      task: narrateTask,
      held: async ({ id }) => narrateHold(await stage.reviewer.get(id)),
      ended: narrateEnd,
    };
    const errands = await startErrands(stage.gate, narrateEnd, signal);
    const invoices = payInvoices(stage.gate.agent("payments-bot"), stage.ledger, audience, signal);
    const tickets = workTickets(stage.agent, stage.ledger, audience, signal).then(() =>
      print("\nThe tickets are done. The console stays open until you press Ctrl-C."),
    );
    const working = [invoices, tickets, ...errands].map((work) =>
      work.catch((error) => {
        if (!signal.aborted) throw error;
      }),
    );
    await Promise.all([...working, signal.aborted || once(signal, "abort")]);
  } finally {
    await close();
  }
  await printClosing(stage);
}

/** The link is printed too, so it does no harm if there is no browser. */
function openInBrowser(url: string): void {
  const programs: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
    darwin: ["open"],
    win32: ["rundll32", "url.dll,FileProtocolHandler"],
  };
  const [program, ...args] = programs[process.platform] ?? ["xdg-open"];
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

async function play(stage: Stage, auto: boolean, stop: AbortController): Promise<void> {
  const { agent, ledger, reviewer } = stage;
  say("Scripted agents work through three tickets and two invoices, behind a real gate.");
  say("Reads, refunds of up to $50 and payments to known suppliers run alone. Other money asks.");
  say(auto ? "A script plays the reviewer." : `You are the reviewer, ${REVIEWER}.`);

  const audience: Audience = {
    task: narrateTask,
    held: async ({ id }) => {
      // An agent is not told where the gate saw a value.
      const action = await reviewer.get(id);
      narrateHold(action);
      await (auto ? reviewByScript(reviewer, action) : reviewInTerminal(reviewer, action, stop));
    },
    ended: narrateEnd,
  };
  try {
    await workTickets(agent, ledger, audience, stop.signal);
    await payInvoices(stage.gate.agent("payments-bot"), ledger, audience, stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    note("Stopped. What nobody approved did not run.");
  }
  await printClosing(stage);
}

async function reviewInTerminal(reviewer: Api, action: Action, stop: AbortController) {
  const { id, revision } = action;
  print(`\n${fullView(action)}\n`);
  for (;;) {
    const answer = (await ask("Approve, reject or quit? [a/r/q] ", stop.signal))?.toLowerCase();
    if (answer === "a" || answer === "approve") {
      const preview = await reviewer.preview(id, { vote: "approve", revision });
      if (!preview.acceptance) return reviewer.approve(id, { revision });
      const { accept = "" } = (await confirmVote("Approve?", preview, undefined)) ?? {};
      const approved = await reviewer
        .approve(id, { revision, accept })
        .catch((error) => note(messageOf(error)));
      if (approved) return approved;
    }
    if (answer === "r" || answer === "reject") {
      const reason = await ask("Why? The agent is told. ", stop.signal);
      if (reason === undefined) return stop.abort();
      return reviewer.reject(id, { revision, reason: reason || undefined });
    }
    if (answer === undefined || answer === "q" || answer === "quit") return stop.abort();
  }
}

function narrateTask(title: string, text: string): void {
  print(`\n${paint("bold", title)}`);
  print(hanging("  > ", "  > ", [text]).join("\n"));
}

function narrateHold({ approvers, rationale, summary, origins = [] }: Action): void {
  step(
    "held",
    "yellow",
    summary,
    `It waits for ${approvers.join(", ")}. The model says: "${rationale}"`,
    ...origins.filter(({ flagged }) => flagged).map(originLine),
  );
}

function narrateEnd({ state, decision, summary, reason, message }: Outcome): void {
  if (state === "blocked") step(state, "red", summary, reason.message);
  else if (state === "handled") step(state, "green", summary, reason.message);
  else if (state !== "succeeded") step(state, "red", summary, `The agent hears: ${message}`);
  else step(decision === "allow" ? "allowed" : "approved", "green", summary);
}

async function printClosing({ ledger, gate }: Stage): Promise<void> {
  print(`\n${paint("bold", "What reached the ledger")}`);
  for (const { kind, customer, amount } of ledger.entries) {
    const money = formatMoney({ minor: Math.round(amount * 100), currency: "USD" }, "en");
    print(`  ${kind} of ${money} to ${customer}`);
  }
  print("");
  const report = await gate.audit.verify({});
  if (!report.ok) throw new AskfirstError("internal", report.message);
  const entries = report.tenants.reduce((sum, tenant) => sum + tenant.entries, 0);
  say(`Every step is in the audit log, and its ${entries} entries verify.`);
  say('To put a gate before your own agent, start with "askfirst init".');
}

type Style = "bold" | "green" | "yellow" | "red";

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

function say(text: string): void {
  print(hanging("", "", [text]).join("\n"));
}

function step(word: string, style: Style, ...lines: string[]): void {
  const text = hanging(`  ${word.padEnd(10)}`, " ".repeat(12), lines).join("\n");
  print(text.replace(word, paint(style, word)));
}
