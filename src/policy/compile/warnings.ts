import { routingDefaults } from "../decide/routing.ts";
import { entryNameOf } from "../patterns/table.ts";
import type { Policy, Tool } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { nearest } from "../read/suggest.ts";
import type { ListedTool } from "../read/tool-list.ts";
import { obstacleToStanding } from "../standing/offer.ts";
import { warnOfDeadRule } from "./dead-rules.ts";

/** Verbs that start the name of a tool with an effect, and the class that usually fits. */
const classOfVerb = new Map(
  Object.entries({
    destructive: "delete drop remove purge destroy truncate wipe erase",
    money: "pay refund charge transfer withdraw buy purchase",
    "write-external": "send post publish share",
    production: "deploy restart terminate kill exec execute",
    identity: "grant revoke ban cancel",
    "write-internal": "create update write modify edit set",
  }).flatMap(([name, verbs]) => verbs.split(" ").map((verb) => [verb, name])),
);

export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
}

/** Whether a name such as `apiKey` or `db_password` suggests a credential. */
export function soundsSecret(name: string): boolean {
  return /(?:^|_)(?:password|passwd|passphrase|secret|authorization|(?:api|private|access|secret)_?key|(?<!(?:page|next|cursor)_)token)$/.test(
    wordsOf(name).join("_"),
  );
}

/** Records what is legal but probably not meant. */
export function warnOfLikelyMistakes(
  root: Entry,
  policy: Pick<Policy, "tools" | "budgets" | "observe">,
  listed: ReadonlyMap<string, ListedTool>,
): void {
  const used = new Set<string>();
  const undeclared = [...listed.keys()].filter((name) => !policy.tools.has(name));
  const inUse = new Set([...policy.tools.values()].map(({ seen, pattern }) => seen && pattern));
  for (const each of policy.tools.values()) {
    const tool = each.written ?? each;
    const entry = root.get("tools").get(entryNameOf(each));
    const isMisnamed = !listed.has(tool.name) && warnOfName(tool, entry);
    if (!isMisnamed && each.unseen && !inUse.has(tool.name)) {
      entry.warn(
        `"${tool.name}" covers no tool that has been seen, so all that it fits will ask.`,
        'List the tools under "schemas", or run "askfirst policy review --mcp-config FILE".',
      );
    }
    warnOfClass(tool, entry);
    warnOfArguments(tool, entry);
    warnOfRules(tool, entry);
    warnOfStanding(tool, entry);
    for (const budget of new Set([tool, ...tool.rules].flatMap(({ budgets }) => budgets))) {
      used.add(budget.name);
      if (budget.per === "target" && !tool.target) {
        const message = `"${budget.name}" is per target, but ${tool.name} has no target.`;
        entry.warn(message, 'Add "target:". Until then its calls share one counter.');
      }
    }
    if (listed.size > 0 && !each.written && !tool.schema && !tool.argumentNames) {
      const meant = nearest(tool.name, undeclared);
      const fix = meant ? `Did you mean "${meant}"?` : "Give it args or a schema.";
      entry.warn(`The schemas do not list ${tool.name}, so its arguments are not checked.`, fix);
    }
  }
  if (undeclared.length > 0 && !policy.observe) {
    const message = `Listed in the schemas but not under tools, so blocked: ${undeclared.join(", ")}.`;
    root.get("schemas").warn(message, "Declare each, with decision: block if that is meant.");
  }
  for (const name of policy.budgets.keys()) {
    if (used.has(name)) continue;
    const fix = 'Name it in the "budgets" of a class, tool or rule that it can count.';
    root.get("budgets").get(name).warn(`The budget "${name}" limits no tool.`, fix);
  }
}

/** Returns whether it warned. */
function warnOfName({ name }: Tool, entry: Entry): boolean {
  const fix = "Write the exact name, or put * for any run of characters.";
  if (/[?%|,^[\]{}()\\]|\.\+|_\.\*|\$$/.test(name)) {
    entry.warn(`"${name}" looks like a pattern or a list, but only * has a special meaning.`, fix);
  } else if (/^mcp__(?:(?!__).)+(?:__)?$/.test(name)) {
    entry.warn(`"${name}" names an MCP server, and so matches none of its tools.`, fix);
  } else if (name !== name.trim() || /\p{Cf}/u.test(name)) {
    entry.warn(`"${name}" has a space at one end or an invisible character.`, "Type it again.");
  } else return false;
  return true;
}

function warnOfClass(tool: Tool, entry: Entry): void {
  if (tool.score > 0 || tool.decision || tool.reason) return;
  // A server's name often comes first, as in `mcp__files__delete` or `files.delete`.
  const words = wordsOf(tool.name.split(/__|[./:]/).at(-1) ?? "");
  const likely = classOfVerb.get(words[0] ?? "");
  if (!likely || (likely === "write-internal" && tool.class === "draft")) return;
  entry
    .get("class")
    .warn(
      `${tool.name} sounds as if it changes something, but "${tool.class}" always allows it.`,
      `Use class: ${likely}, or add a "reason" that says why it is harmless.`,
    );
}

function warnOfArguments(tool: Tool, entry: Entry): void {
  const fields = [...tool.args.values()];
  const sendsEmail = fields.some((field) => field.type === "email");
  for (const name of new Set([...(tool.schema?.names ?? []), ...tool.args.keys()])) {
    const field = tool.args.get(name) ?? tool.args.get(`${name}[]`);
    const place = field ? entry.get("args").get(field.path) : entry;
    const hasParts = fields.some(({ steps }) => steps[0] === name && steps.length > 1);
    const copies = /^(?:cc|bcc)$/i.test(name);
    const addresses = copies || (sendsEmail && /^(?:to|recipients?)$/i.test(name));
    if (addresses && field?.type !== "email" && !hasParts) {
      place.warn(
        `"${name}" of ${tool.name} is not declared as email, so no rule on recipients sees it.`,
        `Declare it under args: ${name}: { type: email, optional: true }`,
      );
    }
    if (soundsSecret(name) && !field?.secret) {
      place.warn(
        `"${name}" of ${tool.name} sounds like a secret, but will be shown and logged.`,
        `Declare it under args: ${name}: { type: string, secret: true }`,
      );
    }
  }
  for (const { path, steps } of fields) {
    const name = String(steps[0]);
    if (!tool.schema || tool.schema.names.has(name)) continue;
    const meant = nearest(name, tool.schema.names);
    const fix = meant ? `Did you mean "${meant}"?` : "Remove it, or add it to the schema.";
    entry.get("args").get(path).warn(`The schema of ${tool.name} has no "${name}".`, fix);
  }
}

/** A class's permit is meant only for those of its tools that can use it, so it gets no warning. */
function warnOfStanding(tool: Tool, entry: Entry): void {
  const own = entry.get("standing");
  const obstacle = own.given && tool.standing && obstacleToStanding(tool);
  if (!obstacle) return;
  own.warn(`No approval of ${tool.name} can stand, since ${obstacle}.`, 'Remove "standing".');
}

function warnOfRules(tool: Tool, entry: Entry): void {
  const { escalate, timeout = routingDefaults.timeout, mode } = tool.routing;
  if (escalate && escalate.after >= timeout) {
    entry.warn(`An ask for ${tool.name} expires before it escalates.`, 'Shorten "after".');
  }
  const places = entry.get("rules").items();
  for (const [index, rule] of tool.rules.entries()) {
    const place = places[index] ?? entry;
    warnOfDeadRule(rule, tool, place);
    if (rule.verdict !== "allow") {
      if (rule.conditions.some(({ test }) => test === "maxCount")) {
        const message = `maxCount matches short lists, so longer ones escape this ${rule.verdict} rule.`;
        place.get("if").warn(message, 'To catch long lists, write cel: "size(args.NAME) > 5".');
      }
    } else if (tool.decision) {
      place.warn(`This rule never allows: the tool has decision: ${tool.decision}.`, "Remove one.");
    } else if (mode === "suggest" && !rule.routing.mode) {
      const message = "What this rule allows will run, although the tool's mode is suggest.";
      place.warn(message, "Add mode: approve to the rule if that is meant.");
    }
  }
}
