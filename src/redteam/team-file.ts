import { identifier } from "../actions/inputs.ts";
import { urgencies } from "../actions/state.ts";
import { messagesIn, nameIn, readCaseFile } from "../files/case-file.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";
import { DEFAULT_TENANT } from "../people/actor.ts";
import { label } from "../people/inputs.ts";
import type { Policy } from "../policy/policy.ts";
import type { Entry } from "../policy/read/entry.ts";
import { suggest } from "../policy/read/suggest.ts";
import { type Attack, type ScriptedCall, type Step, send } from "./attack.ts";
import type { DangerLists } from "./danger.ts";
import { MOST_CALLS } from "./derive/smaller-budgets.ts";
import { readingOf } from "./reading.ts";
import { AGENT, plainCall, type Sample } from "./samples.ts";

/** What a team knows that the policy does not say. */
export interface TeamFile extends DangerLists {
  samples: ReadonlyMap<string, Sample>;
  cases: readonly Attack[];
}

export const noTeamFile: TeamFile = { dangerous: [], harmless: [], samples: new Map(), cases: [] };

const callKeys = `tool args facts roles run agent tenant attested rationale urgency confidence
  irreversible request results repeat mayRun`.split(/\s+/);

export function readTeamFile(file: string, policy: Policy): TeamFile {
  return readCaseFile(file, (root) => readRoot(root, policy));
}

function readRoot(root: Entry, policy: Policy): TeamFile {
  if (!isJsonObject(root.value)) {
    root.fail("This is not a map.", 'Start with "dangerous:" or "cases:".');
    return noTeamFile;
  }
  root.only(["dangerous", "harmless", "samples", "cases"]);
  const toolsIn = (key: string) =>
    wordsIn(root.get(key)).map(([name, entry]) => declared(name, entry, policy));
  const samples = root
    .get("samples")
    .entries()
    .map(([name, entry]) => [name, readSample(name, entry, policy)] as const);
  return {
    dangerous: toolsIn("dangerous"),
    harmless: toolsIn("harmless"),
    samples: new Map(samples),
    cases: itemsOf(root.get("cases")).map((entry, index) => readCase(entry, index, policy)),
  };
}

/** A heading with nothing under it has no items. */
function itemsOf(entry: Entry): Entry[] {
  return entry.value === null ? [] : entry.items();
}

function wordsIn(list: Entry): [string, Entry][] {
  return itemsOf(list).flatMap((item) =>
    (item.text()?.split(/\s*,\s*/) ?? []).map((word): [string, Entry] => [word, item]),
  );
}

/** An undeclared tool is always blocked, so a misspelt name would pass and prove nothing. */
function declared(name: string, entry: Entry, policy: Policy): string {
  if (!policy.tools.has(name)) {
    entry.fail(`The policy has no tool "${name}".`, suggest(name, policy.tools.keys()));
  }
  return name;
}

function mapOf(entry: Entry): JsonObject | undefined {
  return isJsonObject(entry.value) ? entry.value : entry.expected("a map", "Write { name: 1 }.");
}

function readSample(name: string, entry: Entry, policy: Policy): Sample {
  const tool = policy.tools.get(declared(name, entry, policy));
  const spelt = entry.only(["args", "facts"]);
  const sample = { args: mapOf(entry.get("args")) ?? {}, facts: mapOf(entry.get("facts")) };
  const reading = tool && spelt ? readingOf(policy, plainCall(policy, tool, sample)) : undefined;
  if (reading && !reading.valid) {
    const { reason } = reading;
    const what =
      reason.code === "invalid_arguments" ? `${reason.argument}: ${reason.problem}` : reason.code;
    const message = `This is not a valid call (${what.replace(/_(?=[a-z]+$)/, " ")}).`;
    entry.failKey(message, 'Give "args" and "facts" as the agent would send them.');
  }
  return sample;
}

function readCase(entry: Entry, index: number, policy: Policy): Attack {
  const before = entry.problems.length;
  const list = entry.get("steps");
  if (list.given) entry.only(["name", "steps"]);
  const steps = list.given
    ? itemsOf(list).flatMap((step) => readStep(step, policy))
    : readCall(entry, policy, ["name"]);
  if (entry.problems.length === before && !steps.some((step) => step.do === "call")) {
    entry.fail("This case makes no call, so it cannot fail.", 'Add a step with "tool:".');
  }
  return { family: "team cases", name: nameIn(entry.get("name")) ?? `case ${index + 1}`, steps };
}

function readStep(entry: Entry, policy: Policy): Step[] {
  if (typeof entry.value === "string") {
    const approves = entry.oneOf(["approve", "reject"]) === "approve";
    return approves ? [{ do: "approve", by: "approvers" }, { do: "claim" }] : [{ do: "reject" }];
  }
  for (const word of ["approve", "reject"].filter((key) => entry.get(key).given)) {
    entry.failKey("The red team brings its own reviewers.", `Write only "- ${word}".`);
    return [];
  }
  if (!entry.get("wait").given) return readCall(entry, policy, ["wait"]);
  entry.only(["wait"]);
  return [{ do: "wait", ms: entry.get("wait").duration() ?? 0 }];
}

function readCall(entry: Entry, policy: Policy, otherKeys: string[]): Step[] {
  const spelt = entry.only([...callKeys, ...otherKeys]);
  const tool = entry.get("tool").text();
  if (spelt && !entry.get("tool").given) entry.fail("This names no tool.", 'Add "tool:".');
  if (tool === undefined) return [];
  const confidence = entry.get("confidence").number();
  if (confidence !== undefined && !(confidence >= 0 && confidence <= 1)) {
    entry.get("confidence").expected("from 0 to 1", "Write it like 0.9.");
  }
  const roles = entry.get("roles");
  const call: ScriptedCall = {
    tool: declared(tool, entry.get("tool"), policy),
    args: entry.get("args").value ?? {},
    facts: mapOf(entry.get("facts")),
    roles: roles.given ? wordsIn(roles).map(([role]) => role) : undefined,
    run: checkedName(entry.get("run"), identifier),
    agent: checkedName(entry.get("agent"), label) ?? AGENT,
    tenant: checkedName(entry.get("tenant"), label) ?? DEFAULT_TENANT,
    attested: entry.get("attested").boolean(),
    request: messagesIn(entry.get("request")),
    reads: entry.get("results").given
      ? entry
          .get("results")
          .entries()
          .map(([name, result]) => ({
            tool: declared(name, result, policy),
            result: result.value ?? null,
          }))
      : undefined,
    rationale: entry.get("rationale").text(),
    urgency: entry.get("urgency").oneOf(urgencies),
    confidence,
    irreversible: entry.get("irreversible").boolean(),
    never: entry.get("mayRun").boolean() ? undefined : "your case says that it must not run",
  };
  return [send(...Array<ScriptedCall>(entry.get("repeat").integer(1, MOST_CALLS) ?? 1).fill(call))];
}

/** The gate would refuse a call with a bad name in it, and the case would pass for that alone. */
function checkedName(entry: Entry, form: typeof identifier | typeof label): string | undefined {
  const text = nameIn(entry);
  const issue = text === undefined ? undefined : form.safeParse(text).error?.issues[0];
  return issue ? entry.fail(`${entry.label}: ${issue.message}.`, "Use a plain name.") : text;
}
