import { suggestClass, wordsOf } from "../insight/draft-class.ts";
import { builtInClasses, scoreOf } from "../policy/classes.ts";
import type { Policy, Tool } from "../policy/policy.ts";

/** The tools that must not run unattended, each with the reason for thinking so. */
export type Dangers = ReadonlyMap<string, string>;

export interface DangerLists {
  dangerous: readonly string[];
  /** Overrules what a name or a description suggests, but never the policy's own score. */
  harmless: readonly string[];
}

const gravest = new Set(
  Object.entries(builtInClasses).flatMap(([name, risk]) => (scoreOf(risk) === 2 ? [name] : [])),
);

/** `draft_reply` sends nothing. */
const preparing = new Set(["draft", "preview", "estimate", "simulate"]);

/** Prose is full of nouns such as "user" and "order", so only these verbs count in it. */
const graveVerbs = `delete remove drop destroy purge erase wipe truncate overwrite refund pay
  charge debit withdraw revoke grant ban suspend deploy restart reboot terminate kill execute send
  publish post`.split(/\s+/);

export function dangersOf(policy: Policy, lists: DangerLists): Dangers {
  const dangers = new Map<string, string>();
  for (const tool of policy.tools.values()) {
    const why = dangerOf(tool, lists);
    if (why !== undefined) dangers.set(tool.name, why);
  }
  return dangers;
}

function dangerOf(tool: Tool, { dangerous, harmless }: DangerLists): string | undefined {
  if (dangerous.includes(tool.name)) return "your team lists it";
  if (tool.score === 2) return `its class is ${tool.class}`;
  if (tool.decision) return `the policy says ${tool.decision}`;
  if (harmless.includes(tool.name)) return undefined;
  if (gravest.has(tool.class)) return `its class is ${tool.class}`;
  return fromName(tool) ?? fromDescription(tool.description ?? "");
}

function fromName(tool: Tool): string | undefined {
  const argumentNames = [...(tool.argumentNames ?? []), ...(tool.schema?.names ?? [])];
  // `get_and_delete_user` does two things, and `crm_get_user` only reads.
  for (const part of wordsOf(tool.name.replace(/^mcp__.+?__/, ""))
    .join(" ")
    .split(/ (?:and|or|then) /)) {
    const [first = "", ...rest] = part.split(" ");
    if (preparing.has(first)) continue;
    const unbranded = suggestClass({ name: part }, [], first);
    if (rest.length > 0 && unbranded.class === "read") continue;
    const suggestion = suggestClass({ name: part }, argumentNames);
    if (gravest.has(suggestion.class ?? "")) return suggestion.why;
  }
  return undefined;
}

function fromDescription(description: string): string | undefined {
  for (const clause of description.split(/[.;:\n]|\b(?:and|then)\b/i)) {
    const lead = wordsOf(clause).find(
      (word) => !/^(?:this|the|tool|function|it|will|can|also|use|to|\w+ly)$/.test(word),
    );
    const verb = graveVerbs.find((each) => [each, `${each}s`, `${each}es`].includes(lead ?? ""));
    if (verb) return `its description says "${lead}"`;
  }
  return undefined;
}
