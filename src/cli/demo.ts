import { styleText } from "node:util";
import type { Action } from "../actions/action.ts";
import type { Api } from "../client/api.ts";
import type { Outcome } from "../client/outcome.ts";
import { type Audience, workTickets } from "../demo/agent.ts";
import { reviewByScript } from "../demo/scripted-reviewer.ts";
import { REVIEWER, type Stage, withStage } from "../demo/stage.ts";
import { AskfirstError } from "../fault.ts";
import { formatMoney } from "../messages/format.ts";
import { fullView } from "./action-view.ts";
import { hanging } from "./card.ts";
import type { Define } from "./commands.ts";
import { note, print } from "./output.ts";
import { ask, onTerminal } from "./questions.ts";
import { untilStopped } from "./signals.ts";

export const demo: Define = (command) => {
  command.option("--auto", "let a script play the reviewer").action(async ({ auto }) => {
    if (!auto && !onTerminal()) {
      const problem = "The demo asks you to decide, which needs a terminal. Try --auto.";
      throw new AskfirstError("invalid_request", problem);
    }
    await untilStopped((stop) => withStage((stage) => play(stage, auto, stop)));
  });
};

async function play(stage: Stage, auto: boolean, stop: AbortController): Promise<void> {
  const { agent, ledger, reviewer } = stage;
  say("A scripted support agent works through three tickets, behind a real gate.");
  say("Reads and refunds of up to $50 are allowed. Larger refunds ask. Other tools are blocked.");
  say(auto ? "A script plays the reviewer." : `You are the reviewer, ${REVIEWER}.`);

  const audience: Audience = {
    ticket: ({ id, customer, text }) => {
      print(`\n${paint("bold", `Ticket ${id} from ${customer}`)}`);
      print(hanging("  > ", "  > ", [text]).join("\n"));
    },
    held: async (action) => {
      const why = `It waits for ${action.approvers.join(", ")}. The model says: "${action.rationale}"`;
      step("held", "yellow", action.summary, why);
      await (auto ? reviewByScript(reviewer, action) : reviewInTerminal(reviewer, action, stop));
    },
    ended: narrateEnd,
  };
  try {
    await workTickets(agent, ledger, audience, stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    note("Stopped. What nobody approved did not run.");
  }
  await printClosing(stage);
}

async function reviewInTerminal(reviewer: Api, action: Action, stop: AbortController) {
  const { id, revision } = action;
  print(`\n${fullView(await reviewer.get(id))}\n`);
  for (;;) {
    const answer = (await ask("Approve, reject or quit? [a/r/q] ", stop.signal))?.toLowerCase();
    if (answer === "a" || answer === "approve") return reviewer.approve(id, { revision });
    if (answer === "r" || answer === "reject") {
      const reason = await ask("Why? The agent is told. ", stop.signal);
      if (reason === undefined) return stop.abort();
      return reviewer.reject(id, { revision, reason: reason || undefined });
    }
    if (answer === undefined || answer === "q" || answer === "quit") return stop.abort();
  }
}

function narrateEnd({ state, decision, summary, reason, message }: Outcome): void {
  if (state === "blocked") step(state, "red", summary, reason.message);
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
