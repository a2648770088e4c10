import { type Command, InvalidArgumentError } from "commander";
import { memoryAfter } from "../../analysis/backtest/runs.ts";
import { AskfirstError, badInput, messageOf } from "../../fault.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { lookUpHere } from "../../files/look-up.ts";
import { realPaths } from "../../files/real-path.ts";
import { parseJson } from "../../json/parse.ts";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { formatDuration, formatMoney } from "../../messages/format.ts";
import { originLine, originViews } from "../../messages/origins.ts";
import { wordPolicyReason } from "../../messages/policy-reason.ts";
import { summarize } from "../../messages/summary.ts";
import { visible } from "../../messages/visible.ts";
import type { Call } from "../../policy/call.ts";
import { type Explanation, explain, type RuleOutcome } from "../../policy/decide/explain.ts";
import type { Routing } from "../../policy/decision.ts";
import { observes } from "../../policy/observe/scope.ts";
import { defaultReader, type Policy } from "../../policy/policy.ts";
import { nearest, suggest } from "../../policy/read/suggest.ts";
import { normalForm } from "../../policy/target.ts";
import { note, print, printJson } from "../output.ts";
import type { Globals } from "../program.ts";
import { commaList } from "../values.ts";

interface Options extends Globals {
  facts?: string;
  user?: string;
  roles?: string[];
  request?: string[];
  result?: string[];
  unattested?: boolean;
  tenant: string;
  agent: string;
  confidence?: number;
  irreversible?: boolean;
  json?: boolean;
}

export function addPolicyExplain(policy: Command): void {
  policy
    .command("explain")
    .description("say what the policy file decides for one call, and why")
    .argument("<tool>", "the tool's name")
    .argument("[args]", "its arguments, as JSON", "{}")
    .option("--facts <json>", "the facts that the host looked up")
    .option("--user <email>", "the person the agent acts for")
    .option("--roles <a,b>", "that person's roles", commaList)
    .option("--request <text>", "what the user said in this run; can be repeated", another)
    .option("--result <tool=json>", "what an earlier call returned; can be repeated", another)
    .option("--unattested", "the facts, user and request come from a key without the attest role")
    .option("--tenant <name>", "the tenant", "default")
    .option("--agent <name>", "the agent", "agent")
    .option("--confidence <number>", "the model's confidence, from 0 to 1", readConfidence)
    .option("--irreversible", "the model says that the call cannot be undone")
    .option("--json", "print the result as JSON")
    .action(async (tool: string, argsText: string, _options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const loaded = await loadPolicy(options.policy);
      const call = callOf(loaded, tool, readJson(argsText, "The arguments"), options);
      const explanation = explain(loaded, call, memoryOf(loaded, options));
      const summary = summarize(tool, loaded.tools.get(tool), call, defaultReader);
      const message = wordPolicyReason(explanation.reason, "en");
      const observed =
        explanation.decision !== "allow" &&
        explanation.reason.code !== "protected_path" &&
        observes(loaded, tool);
      if (observed) note("This tool is only observed, so the gate would let the call run.");
      const pattern = loaded.tools.get(tool)?.pattern;
      if (options.json) {
        printJson({
          tool,
          pattern,
          summary,
          ...explanation,
          observed: observed || undefined,
          reason: { ...explanation.reason, message },
        });
        return;
      }
      const meant = loaded.tools.has(tool) ? undefined : nearest(tool, loaded.tools.keys());
      const why = meant ? `${message} Did you mean "${visible(meant)}"?` : message;
      print(
        [
          `${explanation.decision.toUpperCase()}  ${summary}`,
          why,
          ...(pattern ? [`Its entry is the pattern ${visible(pattern)}.`] : []),
          ...details(explanation),
        ].join("\n"),
      );
    });
}

const another = (text: string, earlier: string[] = []) => [...earlier, text];

function memoryOf(policy: Policy, { request, result = [], unattested }: Options) {
  if (!request && result.length === 0 && !policy.usesOrigins) return undefined;
  const reads = result.map((given) => {
    const [tool = "", ...rest] = given.split("=");
    if (!policy.tools.has(tool)) {
      const fix = suggest(tool, policy.tools.keys(), "Write TOOL=JSON or TOOL=TEXT.");
      throw badInput(`--result: the policy has no tool ${quote(tool)}. ${fix}`);
    }
    const text = rest.join("=");
    return { tool, result: /^\s*[[{"]/.test(text) ? readJson(text, "The result") : text };
  });
  return memoryAfter(policy, { request, reads }, !unattested);
}

function readConfidence(text: string): number {
  if (/^(?:0?\.\d+|0|1(?:\.0+)?)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 1, such as 0.6.");
}

function readJson(text: string, what: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    const hint = `Put the JSON in single quotes: '{"name": "value"}'`;
    throw new AskfirstError("invalid_json", `${what} cannot be read. ${messageOf(error)} ${hint}`);
  }
}

function readFacts(text: string): JsonObject {
  const facts = readJson(text, "The facts");
  if (isJsonObject(facts)) return facts;
  throw new AskfirstError("invalid_request", "--facts must be a JSON object.");
}

function callOf(policy: Policy, name: string, args: Json, options: Options): Call {
  const { tenant, agent, user, roles = [], confidence, irreversible } = options;
  const facts = options.facts === undefined ? undefined : readFacts(options.facts);
  return {
    tenant,
    agent,
    tool: name,
    args,
    facts,
    user: user && normalForm(user),
    userRoles: roles,
    attested: !options.unattested,
    confidence,
    irreversible,
    paths: lookUpHere(policy, { tool: name, args, facts }),
    protectedPaths: [...policy.files, ...realPaths(options.data, ".")],
  };
}

function details(explanation: Explanation) {
  const { class: name, score, risk, mode, routing, rules, budgets } = explanation;
  const { standing, run, origins = [] } = explanation;
  if (!risk) return [];
  const scores = `irreversibility ${risk.irreversibility}, blast radius ${risk.blastRadius}, cost ${risk.cost}`;
  const section = (heading: string, lines: string[]) =>
    lines.map((line, index) => (index === 0 ? heading : "").padEnd(11) + visible(line));
  return [
    "",
    ...section("Class", [`${name}, score ${score} (${scores})`]),
    ...section("Mode", mode === "approve" ? [] : [mode]),
    ...section("Approvers", routing ? routingLines(routing) : []),
    ...section("Standing", standing ? [standingLine(standing)] : []),
    ...section("Run", run ? [runLine(run)] : []),
    ...section("Origins", originViews(origins, false, "en").map(originLine)),
    ...section("Rules", rules.flatMap(ruleLines)),
    ...section(
      "Budgets",
      budgets.length > 0 ? [...budgets.map(budgetLine), "(each taken as unused so far)"] : [],
    ),
  ];
}

function standingLine({ calls, amount, until }: NonNullable<Explanation["standing"]>): string {
  const money = amount ? ` and ${formatMoney(amount, "en")}` : "";
  return `an approval can also cover up to ${calls} more like it${money}, for ${formatDuration(until, "en")}`;
}

function runLine(run: NonNullable<Explanation["run"]>): string {
  return `${run.untrusted ? "untrusted" : "trusted"}, ${run.private ? "private" : "not private"}`;
}

function routingLines({ seats, timeout, escalate }: Routing): string[] {
  if (seats.length === 0) return ["none, so the gate blocks this call"];
  const roles = [...new Set(seats.map(({ role }) => role))];
  const people = roles.map((role) => `${seats.filter((s) => s.role === role).length} of ${role}`);
  const lines = [`${people.join(" and ")}, within ${formatDuration(timeout, "en")}`];
  if (escalate && seats.some((seat) => !seat.named)) {
    lines.push(`also ${escalate.to} after ${formatDuration(escalate.after, "en")}`);
  }
  return lines;
}

function ruleLines({ id, verdict, condition, match, unmet }: RuleOutcome): string[] {
  const outcome = {
    yes: "matches",
    claimed: "matches, on an unverified claim",
    failed: "could not be evaluated, which blocks",
    unverified: "no match: the facts and user are not attested",
    no: unmet.join(" and ") === condition ? "no match" : `no match: fails ${unmet.join(" and ")}`,
  }[match];
  return [`${id}: ${verdict} if ${condition}`, `  ${outcome}`];
}

function budgetLine(charge: Explanation["budgets"][number]): string {
  const { budget, cap, currency, units, limit, per, window } = charge;
  const show = (minor: number) => (currency ? formatMoney({ minor, currency }, "en") : minor);
  const use = `${show(units)} of ${show(limit)}${currency ? "" : " calls"}`;
  return `${budget}${cap ? " (cap)" : ""}: ${use} per ${per} in ${formatDuration(window, "en")}`;
}
