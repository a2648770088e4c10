import { messageOf } from "../../fault.ts";
import { isJsonObject } from "../../json/value.ts";
import type { Call } from "../call.ts";
import type {
  Charge,
  CommandHint,
  Money,
  NearestRule,
  PolicyReason,
  Reading,
} from "../decision.ts";
import { hiddenOf, pathText } from "../field.ts";
import { toolAsCalled } from "../patterns/definition.ts";
import type { Policy, Tool } from "../policy.ts";
import { underReadTools } from "../resources/assess.ts";
import { isResourceRead } from "../resources/name.ts";
import { toolNamed } from "../resources/tool.ts";
import type { Condition, Rule } from "../rule.ts";
import type { Invalid } from "../schema/schema.ts";
import { doubts } from "../shell/shell-line.ts";
import { withoutTenants } from "../tenant-view.ts";
import { capsOf, type Draw, drawOn } from "./charges.ts";
import { commandHint } from "./command-hint.ts";
import { type Match, matchRule, nearestRule } from "./match.ts";
import { checkFiles } from "./reached-files.ts";
import { normalForms, readCall, type TypedCall } from "./read-call.ts";
import { route, settingsFor } from "./routing.ts";

export type Assessment = { valid: false; reason: PolicyReason } | ValidAssessment;

export interface ValidAssessment extends Reading {
  valid: true;
  tool: Tool;
  /** How each of the tool's rules fared, in their order. */
  matches: readonly Match[];
  /** Every charge that `decide` could ask about, each counter once. */
  charges: readonly Charge[];
  /** Set if the call blocks, whatever the budgets hold. */
  block?: PolicyReason | undefined;
  /** Set if the call asks, unless it blocks. */
  ask?: PolicyReason | undefined;
  /** A path argument that could not be resolved, and so may be one of the gate's own. */
  unresolvedPath?: string | undefined;
  /** Why no allow rule took its command line. */
  command?: CommandHint | undefined;
  nearest?: NearestRule | undefined;
  /** A required fact that nobody attested. */
  unverifiedFact?: string | undefined;
  /** On the allowances of the class and the tool. */
  allowances: Draw;
  /** The allow rules that match, each with its draw on its own allowances. */
  allowRules: readonly { rule: Rule; draw: Draw; copilot: boolean }[];
  /** The tool's mode for this tenant is copilot. */
  copilot: boolean;
}

/** Everything about a call that does not depend on the budgets' use. Never throws. */
export function assess(policy: Policy, call: Call): Assessment {
  try {
    const listed = isResourceRead(call.tool)
      ? toolNamed(policy, call.tool)
      : toolAsCalled(policy, call);
    const tool = listed ?? policy.unlisted;
    if (!tool) return { valid: false, reason: { code: "undeclared_tool", tool: call.tool } };
    const typed = readCall(tool, call);
    if ("problem" in typed) {
      if (isResourceRead(call.tool)) return { valid: false, reason: invalidReason(typed) };
      return (
        askAboutStray(policy, tool, call, typed) ?? { valid: false, reason: invalidReason(typed) }
      );
    }
    const assessed = assessTyped(policy, typed);
    if (isResourceRead(call.tool)) return underReadTools(policy, typed, assessed, ruleReason);
    if (tool.unseen) {
      const { name, pattern = name } = tool;
      const changed = policy.tools.get(name)?.seen !== undefined;
      return {
        ...assessed,
        ask: { code: "unseen", tool: name, pattern, changed },
      };
    }
    return listed ? assessed : { ...assessed, ask: { code: "unlisted", tool: call.tool } };
  } catch (error) {
    return { valid: false, reason: { code: "decision_error", detail: messageOf(error) } };
  }
}

/**
 * Under `unlisted`, a call that is valid but for arguments that `args` does not name asks. It still
 * blocks if one of them could be a misspelt secret, which would be stored and shown in the clear.
 */
function askAboutStray(policy: Policy, tool: Tool, call: Call, { argument, problem }: Invalid) {
  const { argumentNames, schema, args } = tool;
  if (!policy.unlisted || problem !== "unknown" || !argumentNames || schema) return undefined;
  if (hiddenOf([...args.values()]) || !isJsonObject(call.args)) return undefined;
  const known = Object.entries(call.args).filter(([name]) => argumentNames.has(name));
  const typed = readCall(tool, { ...call, args: Object.fromEntries(known) });
  if ("problem" in typed) return undefined;
  const assessed = assessTyped(policy, typed);
  const ask = { code: "unlisted", tool: tool.name, argument: shortened(argument) } as const;
  const seated = assessed.routing.seats.length > 0;
  const routing = seated ? assessed.routing : route(policy.unlisted, call.tenant, [], []);
  return { ...assessed, routing, ask: assessed.ask ?? ask };
}

/** The name of an unknown argument is the model's own text, of any length. */
function shortened(argument: string): string {
  return argument.replace(/^(.{100}).+$/su, "$1…");
}

function invalidReason(invalid: Invalid): PolicyReason {
  return { code: "invalid_arguments", ...invalid, argument: shortened(invalid.argument) };
}

export function ruleReason(rule: Rule): PolicyReason {
  const { verdict, id, text, reason } = withoutTenants(rule);
  const named = { code: "rule", verdict, rule: id, condition: text } as const;
  return reason === undefined ? named : { ...named, text: reason };
}

function toolReason({ decision, reason }: Tool, verdict: "ask" | "block") {
  if (decision !== verdict) return undefined;
  return { code: "tool_decision", verdict, ...(reason && { text: reason }) } as const;
}

function assessTyped(policy: Policy, typed: TypedCall): ValidAssessment {
  const { tool, call, totals } = typed;
  const matches = tool.rules.map((rule) => matchRule(rule, typed));
  const { allowing, asking, claimed, blocking, failed } = sortRules(tool.rules, matches);

  const targets = normalForms(typed.target);
  const { caps, uncapped } = capsOf(typed, targets);
  const files = checkFiles(typed, policy.isSecret);
  let block = toolReason(tool, "block") ?? files.block;
  if (blocking) block ??= blockReason(blocking, tool, files.unresolvedPath);
  // CEL's own message can quote an argument, which may be a secret.
  if (failed)
    block ??= { code: "decision_error", detail: `rule ${failed.id} could not be evaluated` };
  if (uncapped) block ??= { code: "currency_not_capped", currency: uncapped };

  const askRule = strictestRule(asking) ?? strictestRule(claimed);
  const isUnmatched = allowing.length === 0 && tool.score > 0;
  const command = isUnmatched ? commandHint(typed) : undefined;
  const { mode } = settingsFor(tool, call.tenant);
  const allowances = drawOn(tool.budgets, typed, targets);
  const allowRules = allowing.map((rule) => ({
    rule,
    draw: drawOn(rule.budgets, typed, targets),
    copilot: (rule.routing.mode ?? mode) === "copilot",
  }));
  const routing = route(tool, call.tenant, asking, claimed);
  if (!askRule) {
    routing.claimWithin = shortest(allowing, "claimWithin") ?? routing.claimWithin;
    routing.reportWithin = shortest(allowing, "reportWithin") ?? routing.reportWithin;
  }
  return {
    valid: true,
    tool,
    class: tool.class,
    risk: tool.risk,
    score: tool.score,
    amount: totals.length === 1 ? totals[0] : undefined,
    amounts: amountsOf(typed),
    targets,
    recipients: normalForms(typed.recipients),
    routing,
    caps,
    charges: eachOnce(caps, [allowances, ...allowRules.map(({ draw }) => draw)]),
    matches,
    block,
    ask: askRule ? askReason(askRule, tool, command) : (files.ask ?? toolReason(tool, "ask")),
    unresolvedPath: files.unresolvedPath,
    command,
    nearest: isUnmatched && !command ? nearestRule(typed) : undefined,
    unverifiedFact: call.attested ? undefined : requiredFact(tool),
    allowances,
    allowRules,
    copilot: mode === "copilot",
  };
}

/** A path in doubt matches every rule on it, and the doubt is what the agent has to mend. */
function blockReason(rule: Rule, tool: Tool, argument: string | undefined): PolicyReason {
  const isOnPath = ({ subject }: Condition) => {
    const named = subject.kind === "field" ? subject.reference : undefined;
    return (subject.kind === "target" ? tool.target : named)?.field.path === argument;
  };
  if (argument === undefined || !rule.conditions.some(isOnPath)) return ruleReason(rule);
  return { code: "invalid_arguments", argument, problem: "path" };
}

/** A line in doubt matches every rule on its files, and the doubt is what a person needs to know. */
function askReason(rule: Rule, tool: Tool, command: CommandHint | undefined): PolicyReason {
  const ofFiles = rule.conditions.some(({ subject }) => /^(?:reads|writes)$/.test(subject.kind));
  if (!ofFiles || !doubts.some((doubt) => doubt === command?.kind)) return ruleReason(rule);
  return { code: "score", verdict: "ask", class: tool.class, risk: tool.risk, command };
}

function sortRules(rules: readonly Rule[], matches: readonly Match[]) {
  const allowing: Rule[] = [];
  const asking: Rule[] = [];
  const claimed: Rule[] = [];
  let blocking: Rule | undefined;
  let failed: Rule | undefined;
  rules.forEach((rule, index) => {
    const match = matches[index];
    if (match === "no") return;
    if (match === "failed") failed ??= rule;
    else if (rule.verdict === "block") blocking ??= rule;
    else if (rule.verdict === "allow") allowing.push(rule);
    else (match === "claimed" ? claimed : asking).push(rule);
  });
  return { allowing, asking, claimed, blocking, failed };
}

function requiredFact({ facts }: Tool): string | undefined {
  for (const { path, mayLack } of facts.values()) if (!mayLack[0]) return path;
  return undefined;
}

/** The rule to name as the reason: the one that asks for the most people. */
function strictestRule(rules: readonly Rule[]): Rule | undefined {
  let strictest = rules[0];
  for (const rule of rules) {
    if ((rule.routing.quorum ?? 0) > (strictest?.routing.quorum ?? 0)) strictest = rule;
  }
  return strictest;
}

function shortest(rules: readonly Rule[], key: "claimWithin" | "reportWithin") {
  let least: number | undefined;
  for (const { routing } of rules) {
    const own = routing[key];
    if (own !== undefined) least = Math.min(own, least ?? own);
  }
  return least;
}

/** The caps and the draws together. A budget that several draws name is charged once. */
export function eachOnce(caps: readonly Charge[], draws: readonly Draw[]): Charge[] {
  const charges = [...caps];
  const earlier: string[] = [];
  for (const draw of draws) {
    const start = charges.length;
    for (const charge of draw.charges) if (!earlier.includes(charge.budget)) charges.push(charge);
    for (const { budget } of charges.slice(start))
      if (earlier.at(-1) !== budget) earlier.push(budget);
  }
  return charges;
}

function amountsOf({ tool, values }: TypedCall): Map<string, Money> {
  const amounts = new Map<string, Money>();
  for (const field of tool.args.values()) {
    if (field.type !== "money") continue;
    for (const value of values.get(field) ?? []) {
      if (value.kind === "money") amounts.set(pathText(value.location), value.money);
    }
  }
  return amounts;
}
