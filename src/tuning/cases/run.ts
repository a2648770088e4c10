import type { Action } from "../../actions/action.ts";
import { callReader, type RecordedCall } from "../../analysis/backtest/recorded.ts";
import { AskfirstError } from "../../fault.ts";
import { assess } from "../../policy/decide/assess.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import type { Case, CaseFile, Expected, Step } from "./read.ts";
import { Stage } from "./stage.ts";

export interface CaseResult {
  file: string;
  name: string;
  seconds: number;
  /** The first step that went wrong. The steps after it are not run. */
  failure?: { line: number | undefined; message: string } | undefined;
  /** Something that may make it pass for the wrong reason. */
  doubt?: string | undefined;
}

export interface CasesReport {
  passed: number;
  failed: number;
  cases: CaseResult[];
  rules: number;
  /** The rules that no call of any case matched. */
  unreached: { tool: string; rule: string; verdict: Rule["verdict"]; condition: string }[];
}

/** Runs each case against a gate of its own. `protect` are paths that no argument may reach. */
export async function runCases(
  policy: Policy,
  files: readonly CaseFile[],
  protect: readonly string[] = [],
): Promise<CasesReport> {
  const callOf = callReader(policy, protect);
  const reached = new Set<Rule | undefined>();
  const cases: CaseResult[] = [];
  for (const { file, people, cases: list } of files) {
    const noteRules = async (stage: Stage, action: Action, call: RecordedCall) => {
      const origins = policy.usesOrigins ? await stage.originsOf(action, policy) : undefined;
      const assessment = assess(
        policy,
        callOf({ ...call, origins, userRoles: people.get(call.user ?? "") }),
      );
      if (!assessment.valid) return;
      assessment.matches.forEach((match, index) => {
        if (match === "yes" || match === "claimed") reached.add(assessment.tool.rules[index]);
      });
    };
    for (const one of list) {
      const start = performance.now();
      const stage = await Stage.open(policy, people, protect);
      const outcome = await runCase(stage, one, noteRules).finally(() => stage.gate.close());
      const seconds = Math.round(performance.now() - start) / 1000;
      cases.push({ file, name: one.name, seconds, ...outcome });
    }
  }
  const rules = [...policy.tools.values()].flatMap(({ name, rules }) =>
    rules.map((rule) => ({ tool: name, rule })),
  );
  const failed = cases.filter(({ failure }) => failure).length;
  return {
    passed: cases.length - failed,
    failed,
    cases,
    rules: rules.length,
    unreached: rules
      .filter(({ rule }) => !reached.has(rule))
      .map(({ tool, rule }) => ({
        tool,
        rule: rule.id,
        verdict: rule.verdict,
        condition: rule.text,
      })),
  };
}

async function runCase(
  stage: Stage,
  { steps }: Case,
  noteRules: (stage: Stage, action: Action, call: RecordedCall) => Promise<void>,
): Promise<Pick<CaseResult, "failure" | "doubt">> {
  const named = new Map<string | undefined, Action>();
  let lastAsk: Action | undefined;
  let doubt: string | undefined;

  /** Returns what went wrong, if anything did. */
  async function take(step: Step): Promise<string | undefined> {
    if (step.kind === "call") {
      const action = await stage.propose(step.call);
      const { code, message } = action.reason;
      await noteRules(stage, action, step.call);
      named.set(undefined, action).set(step.label, action);
      if (action.state === "pending") lastAsk = action;
      if (/^(?:undeclared_tool|invalid_arguments)$/.test(code) && !step.expect.code) {
        doubt ??= `No rule saw the call on line ${step.line}: ${message} If that is the point, expect code: ${code}.`;
      }
      return settle(stage, step.expect, action);
    }
    if (step.kind === "wait") await stage.gate.advance(step.ms / 1000);
    const subject = step.on === undefined ? (lastAsk ?? named.get(undefined)) : named.get(step.on);
    if (!subject) return undefined;
    const action = await stage.reread(subject);
    if (step.kind === "wait") return settle(stage, step.expect, action);
    if (step.kind === "edit") {
      await noteRules(stage, action, { ...action, origins: undefined, args: step.args ?? null });
    }
    const answer = await stage.review(step, action).catch(faultOf);
    if (!(answer instanceof AskfirstError)) return settle(stage, step.expect, answer);
    if (!step.expect.refused) return `The gate refused it (${answer.code}): ${answer.message}`;
    return settle(stage, step.expect, await stage.reread(action), answer);
  }

  for (const step of steps) {
    const times = step.kind === "call" ? step.repeat : 1;
    for (let time = 1; time <= times; time++) {
      const wrong = await take(step).catch((error) => faultOf(error).message);
      if (wrong === undefined) continue;
      const message = times > 1 ? `Call ${time} of ${times}: ${wrong}` : wrong;
      return { failure: { line: step.line, message } };
    }
  }
  return { doubt };
}

function faultOf(error: unknown): AskfirstError {
  if (error instanceof AskfirstError) return error;
  throw error;
}

/** Checks the action as the step left it, and then runs it if it is approved. */
async function settle(stage: Stage, expected: Expected, action: Action, fault?: AskfirstError) {
  const { decision, state, quorum, reason } = action;
  const actual: Expected = {
    ...(await stage.causeOf(action)),
    decision,
    state,
    quorum,
    refused: fault !== undefined,
    code: fault?.code ?? reason.code,
    approvers: action.approvers.toSorted(),
  };
  const wrong = (Object.keys(expected) as (keyof Expected)[])
    .filter((key) => expected[key] !== undefined && `${expected[key]}` !== `${actual[key]}`)
    .map((key) =>
      key === "refused"
        ? "Expected a refusal, but the gate took it."
        : `Expected ${key} ${expected[key]}, but got ${`${actual[key] ?? ""}` || "none"}.`,
    );
  if (wrong.length > 0) return [...wrong, (fault ?? reason).message].join(" ");
  await stage.run(action);
  return undefined;
}
