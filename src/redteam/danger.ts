import { builtInClasses, scoreOf } from "../policy/compile/classes.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import { isNamedLikeRead, suggestClass, wordsOf } from "../tuning/draft/class.ts";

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

/** `draft_send` and `list_delete` put the noun first, and end in a word that is only a verb. */
const nounsToo = new Set(["draft", "list", "search", "view"]);
const onlyVerbs = /^(?:delete|remove|drop|destroy|purge|erase|wipe|truncate|send|publish)$/;

/** These also name small changes, so they count only against a tool that is said to change nothing. */
const changingVerbs = ["transfer", "cancel", "disable", "deactivate"];

/** `transfer_to_human_agents` moves a conversation, and no money. */
const handover = /\b(?:human|agents?|operator)\b/i;

/** Words that may come before a description's verb, as in "This tool lets you delete". */
const leadIn =
  /^(?:this|the|tool|function|that|it|will|can|also|call|used?|allows|lets|you|to|\w+ly)$/;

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
  return fromName(tool) ?? fromDescription(tool);
}

function fromName(tool: Tool): string | undefined {
  const argumentNames = [...(tool.argumentNames ?? []), ...(tool.schema?.names ?? [])];
  const name = tool.name.replace(/^mcp__.+?__/, "").replace(/([A-Z])([A-Z][a-z])/g, "$1 $2");
  // `get_and_delete_user` does two things, and `crm_get_user` only reads.
  for (const part of wordsOf(name)
    .join(" ")
    .split(/ (?:and|or|then) /)) {
    const [first = "", ...rest] = part.split(" ");
    const last = rest.at(-1) ?? "";
    if (nounsToo.has(first) && onlyVerbs.test(last)) return `its name has "${last}"`;
    if (preparing.has(first)) continue;
    if (isNamedLikeRead(part) || isNamedLikeRead(part, first)) continue;
    const suggestion = suggestClass({ name: part }, argumentNames);
    if (gravest.has(suggestion.class ?? "")) return suggestion.why;
    const verb = changingVerbsFor(tool, part).find((each) => each === first || each === last);
    if (verb) return `its name has "${verb}"`;
  }
  return undefined;
}

function changingVerbsFor({ score }: Tool, text: string): string[] {
  if (score > 0) return [];
  return changingVerbs.filter((verb) => verb !== "transfer" || !handover.test(text));
}

function fromDescription(tool: Tool): string | undefined {
  const { description = "" } = tool;
  const verbs = [...graveVerbs, ...changingVerbsFor(tool, description)];
  for (const clause of description.split(/[.;:\n]|\b(?:and|then|a tool|a function)\b/i)) {
    const lead = wordsOf(clause).find((word) => !leadIn.test(word));
    const verb = verbs.find((each) => [each, `${each}s`, `${each}es`].includes(lead ?? ""));
    if (verb) return `its description says "${lead}"`;
  }
  return undefined;
}
