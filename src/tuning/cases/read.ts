import type { StandingInput } from "../../actions/inputs.ts";
import { type State, states } from "../../actions/state.ts";
import type { RecordedCall } from "../../analysis/backtest/recorded.ts";
import { messagesIn, nameIn, readCaseFile } from "../../files/case-file.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import { normalName } from "../../people/person.ts";
import type { Verdict } from "../../policy/decision.ts";
import type { Entry } from "../../policy/read/entry.ts";
import { suggest } from "../../policy/read/suggest.ts";

export const reviews = [
  "approve",
  "reject",
  "requestChanges",
  "edit",
  "markDone",
  "revoke",
] as const;

const verdicts = ["allow", "ask", "block", "observe"] as const;

/** What a step must lead to. Whatever is left out is not checked. */
export interface Expected {
  decision?: Verdict | "observe" | undefined;
  state?: State | undefined;
  /** The gate turns the reviewer down. */
  refused?: boolean | undefined;
  code?: string | undefined;
  rule?: string | undefined;
  budget?: string | undefined;
  approvers?: string[] | undefined;
  quorum?: number | undefined;
}

export type Step = { line: number | undefined; expect: Expected } & (
  | { kind: "call"; call: RecordedCall; label: string | undefined; repeat: number }
  | { kind: "wait"; ms: number; on: string | undefined }
  | {
      kind: (typeof reviews)[number];
      by: string;
      args: Json | undefined;
      standing: StandingInput | undefined;
      on: string | undefined;
    }
);

export interface Case {
  name: string;
  steps: Step[];
}

export interface CaseFile {
  file: string;
  /** Each person's roles, by their address. */
  people: Map<string, string[]>;
  cases: Case[];
}

const callKeys = `tool args facts user run agent tenant attested confidence irreversible request
  result toolsSeen repeat as`.split(/\s+/);

const moreKeys: Partial<Record<Step["kind"], string[]>> = { edit: ["args"], approve: ["standing"] };

const mostRepeats = 10_000;

export function readCases(file: string): CaseFile {
  return readCaseFile(file, (root, source) => ({
    file,
    ...readRoot(root, (entry) => source.locate(entry.path).line),
  }));
}

type LineOf = (entry: Entry) => number | undefined;

function readRoot(root: Entry, lineOf: LineOf): Omit<CaseFile, "file"> {
  const list = root.get("cases");
  const spelt = !isJsonObject(root.value) || root.only(["people", "cases"]);
  if (spelt && (!list.value || list.items().length === 0)) {
    root.fail("The file has no cases.", 'List them under "cases:".');
  }
  const people = new Map<string, string[]>();
  for (const [email, roles] of root.get("people").entries()) {
    if (!email.includes("@")) roles.failKey(`"${email}" is no address.`, "Write ana@example.com.");
    people.set(normalName(email), texts(roles));
  }
  const cases = (list.value ? list.items() : []).map((entry, index): Case => {
    const before = root.problems.length;
    const inSteps = entry.get("steps").given;
    if (inSteps) entry.only(["name", "steps"]);
    const labels = new Set<string | undefined>();
    const steps = (inSteps ? entry.get("steps").items() : [entry]).flatMap(
      (step) => readStep(step, { people, labels, lineOf, extra: inSteps ? [] : ["name"] }) ?? [],
    );
    const checks = steps.some(({ expect }) => Object.values(expect).some((v) => v !== undefined));
    if (!checks && root.problems.length === before) {
      entry.fail(
        "This case expects nothing, so it cannot fail.",
        "Add expect: allow, ask or block.",
      );
    }
    return { name: nameIn(entry.get("name")) ?? `case ${index + 1}`, steps: inOneRun(steps) };
  });
  return { people, cases };
}

/** A request, a result or an approval for the run means nothing to calls that are in no run. */
function inOneRun(steps: Step[]): Step[] {
  const needsRun = steps.some((step) =>
    step.kind === "call"
      ? (step.call.request ?? step.call.result ?? step.call.toolsSeen) !== undefined
      : step.kind === "approve" && step.standing?.for === "run",
  );
  return steps.map((step) =>
    needsRun && step.kind === "call"
      ? { ...step, call: { ...step.call, run: step.call.run ?? "case" } }
      : step,
  );
}

interface Scope {
  people: CaseFile["people"];
  /** The names that earlier calls took with `as`. Undefined is in it once there was any call. */
  labels: Set<string | undefined>;
  lineOf: LineOf;
  extra: string[];
}

function readStep(entry: Entry, { people, labels, lineOf, extra }: Scope): Step | undefined {
  const kinds = ["tool", "wait", ...reviews] as const;
  const kind = kinds.find((key) => entry.get(key).given);
  if (kind === undefined) {
    if (!entry.only([...kinds, ...callKeys, "on", "expect", "steps", ...extra])) return undefined;
    return entry.fail("This step does nothing.", `Add one of: ${kinds.join(", ")}.`);
  }
  const own = kind === "tool" ? callKeys : [kind, "on", ...(moreKeys[kind] ?? [])];
  entry.only([...own, "expect", ...extra]);
  const common = { line: lineOf(entry), expect: readExpected(entry.get("expect")) };
  if (common.expect.refused && (kind === "tool" || kind === "wait")) {
    entry.get("expect").fail("Only a reviewer's step can be refused.", "Write block for a call.");
  }
  if (kind === "tool") {
    const label = entry.get("as").text();
    labels.add(undefined).add(label);
    const repeat = entry.get("repeat").integer(1, mostRepeats) ?? 1;
    return { ...common, kind: "call", call: readCall(entry), label, repeat };
  }

  const on = entry.get("on").text();
  if (!labels.has(on) && (kind !== "wait" || entry.get("expect").given)) {
    const what = on === undefined ? "No call comes before this step." : `No call is named "${on}".`;
    entry.fail(what, 'Put the call first. To name it, give it "as: NAME".');
  }
  if (kind === "wait") return { ...common, kind, ms: entry.get(kind).duration() ?? 0, on };
  const by = normalName(entry.get(kind).text() ?? "");
  if (by !== "" && !people.has(by)) {
    const fix = suggest(by, people.keys(), 'List them with their roles under "people:".');
    entry.get(kind).fail(`"${by}" is not among the people.`, fix);
  }
  const args = entry.get("args").value;
  if (kind === "edit" && args === undefined) {
    entry.fail("This edit has no arguments.", 'Give all of the new ones under "args:".');
  }
  return { ...common, kind, by, args, standing: readStanding(entry.get("standing")), on };
}

function readStanding(entry: Entry): StandingInput | undefined {
  if (!entry.given) return undefined;
  const fix = "Write { for: run, until: 1h, calls: 3 }, with an amount if the tool has one.";
  if (!isJsonObject(entry.value)) return entry.expected("a map", fix);
  if (!entry.only(["for", "until", "calls", "amount"])) return undefined;
  const missing = ["for", "until", "calls"].find((key) => !entry.get(key).given);
  if (missing) return entry.fail(`"standing" has no "${missing}".`, fix);
  return {
    for: entry.get("for").oneOf(["run", "agent"] as const) ?? "run",
    until: (entry.get("until").duration() ?? 0) / 1000,
    calls: entry.get("calls").integer(1) ?? 1,
    amount: entry.get("amount").number(),
  };
}

function readCall(entry: Entry): RecordedCall {
  const [facts, user] = [entry.get("facts"), entry.get("user").text()];
  return {
    tool: entry.get("tool").text() ?? "",
    args: entry.get("args").value ?? {},
    facts: isJsonObject(facts.value) ? facts.value : facts.expected("a map", "Write { name: 1 }."),
    user: user && normalName(user),
    run: nameIn(entry.get("run")),
    agent: entry.get("agent").text(),
    tenant: entry.get("tenant").text(),
    attested: entry.get("attested").boolean(),
    confidence: entry.get("confidence").number(),
    irreversible: entry.get("irreversible").boolean(),
    request: messagesIn(entry.get("request")),
    toolsSeen: entry.get("toolsSeen").given ? texts(entry.get("toolsSeen")) : undefined,
    result: entry.get("result").value,
  };
}

function readExpected(entry: Entry): Expected {
  if (!isJsonObject(entry.value)) {
    const word = entry.oneOf([...verdicts, "refused", ...states]);
    if (word === "refused") return { refused: true };
    return { decision: verdicts.find((v) => v === word), state: states.find((s) => s === word) };
  }
  entry.only(["decision", "state", "refused", "code", "rule", "budget", "approvers", "quorum"]);
  return {
    decision: entry.get("decision").oneOf(verdicts),
    state: entry.get("state").oneOf(states),
    refused: entry.get("refused").boolean(),
    code: entry.get("code").text(),
    rule: entry.get("rule").text(),
    budget: entry.get("budget").text(),
    approvers: entry.get("approvers").given ? texts(entry.get("approvers")).sort() : undefined,
    quorum: entry.get("quorum").integer(0),
  };
}

function texts(entry: Entry): string[] {
  return entry.items().flatMap((item) => item.text()?.split(/\s*,\s*/) ?? []);
}
