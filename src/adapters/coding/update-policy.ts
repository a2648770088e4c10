import { type Document, isMap, isScalar, isSeq, parseDocument, visit, type YAMLSeq } from "yaml";
import type { Policy } from "../../policy/policy.ts";
import { obstacleIn, readCommandPattern } from "../../policy/shell/commands.ts";
import { sets } from "../../policy/shell/programs/program.ts";
import { readLine } from "../../policy/shell/read-line.ts";
import { codingPolicy } from "./starter-policy.ts";

/** Rules on a command's text whose work the engine does, known by their reasons. */
const SUPERSEDED = [
  "This option writes, deletes, rewrites history or starts another program.",
  "This may read a secret.",
  "The gate's own files are not the agent's to touch.",
];

/** Brings a starter policy up to date. The person's own tools, rules, entries and comments stay. */
export function updatePolicy(text: string): string {
  const starter = parseDocument(codingPolicy).toJS();
  const policy = parseDocument(text.replace(/^# A tool that is not listed is blocked.*\r?\n/m, ""));
  const before = policy.toJS();

  if (!before.unlisted) {
    policy.set("unlisted", policy.createNode(starter.unlisted, { flow: true }));
  }
  updateBash(policy, before, starter.tools.Bash.rules);
  for (const tool of ["Bash", "Read", "Grep"]) {
    dropRules(policy, tool, (rule) => SUPERSEDED.includes(String(rule.reason)));
  }
  const [, memory] = starter.tools.Edit.rules;
  rulesOf(policy, "Edit")?.add(policy.createNode(memory));
  if (policy.hasIn(["tools", "Grep", "args", "pattern"])) {
    const include = policy.createNode(starter.tools.Grep.args.include, { flow: true });
    policy.setIn(["tools", "Grep", "args", "include"], include);
  }
  for (const [name, tool] of Object.entries<object>(starter.tools)) {
    if (!/^(?:MultiEdit|LS|BashOutput|Kill\w+|\w+Read|exit_plan_mode)$/.test(name)) continue;
    if (before.tools[name]) continue;
    // It edits what Edit edits, so it gets the person's rules for that.
    const edits = rulesOf(policy, "Edit");
    const rules = "rules" in tool && { rules: edits ? policy.createAlias(edits) : [] };
    const node = policy.createNode(
      { ...tool, ...rules },
      { flow: true, aliasDuplicateObjects: false },
    );
    policy.setIn(["tools", name], node);
  }
  return policy.toString({ lineWidth: 0 });
}

/** Whether a starter policy is from before the tools that only the other agents have. */
export function lacksOtherAgents({ tools }: Policy): boolean {
  return ["Edit", "TodoWrite"].every((name) => tools.has(name)) && !tools.has("Patch");
}

/** Adds those tools. A patch edits what Edit edits, so it gets the person's rules for that. */
export function addOtherAgents(text: string): string {
  const { Patch, Delete, Grep } = parseDocument(codingPolicy).toJS().tools;
  const policy = parseDocument(text);
  const { tools } = policy.toJS();
  const node = (value: unknown, flow = false) =>
    policy.createNode(value, { flow, aliasDuplicateObjects: false });
  const onPath = JSON.stringify(tools.Edit.rules ?? []).replaceAll(
    '"args.file_path":',
    '"target":',
  );
  const rules: RuleText[] = JSON.parse(onPath);
  // A rule on the text of an edit cannot be tested on a patch, so it allows none and stops all.
  const isPortable = (rule: RuleText) => !/\bargs\./.test(JSON.stringify(rule.if ?? {}));
  const portable = rules
    .filter((rule) => isPortable(rule) || rule.then !== "allow")
    .map((rule) => (isPortable(rule) ? rule : { then: "ask", reason: rule.reason }));
  const patch = { ...tools.Edit, ...Patch, rules: [...portable, Patch.rules.at(-1)] };
  policy.setIn(["tools", "Patch"], node(patch));
  if (!tools.Delete) policy.setIn(["tools", "Delete"], node(Delete));
  for (const tool of ["Glob", "Grep"]) {
    if (!policy.hasIn(["tools", tool, "args", "pattern"])) continue;
    policy.setIn(["tools", tool, "args", "paths[]"], node(Grep.args["paths[]"], true));
  }
  return policy.toString({ lineWidth: 0 });
}

interface RuleText {
  if?: Record<string, { commands?: string[] } | undefined>;
  then?: string;
  reason?: string;
}

function rulesOf(policy: Document, tool: string): YAMLSeq | undefined {
  const rules = policy.getIn(["tools", tool, "rules"]);
  return isSeq(rules) ? rules : undefined;
}

/** An anchor inside a rule that goes may be used elsewhere, so its aliases get the value itself. */
function dropRules(policy: Document, tool: string, goes: (rule: RuleText) => boolean): void {
  const rules = rulesOf(policy, tool);
  if (!rules) return;
  const going = rules.items.filter((rule) => isMap(rule) && goes(rule.toJS(policy)));
  const anchors = new Set<unknown>();
  for (const rule of going.filter(isMap)) {
    visit(rule, { Node: (_, node) => void ((isScalar(node) || isSeq(node)) && anchors.add(node)) });
  }
  visit(policy, {
    Alias(_, alias) {
      const target = alias.resolve(policy);
      return anchors.has(target) ? policy.createNode(target?.toJS(policy)) : undefined;
    },
  });
  rules.items = rules.items.filter((rule) => !going.includes(rule));
  if (rules.items.length === 0) policy.deleteIn(["tools", tool, "rules"]);
}

const listOf = (rule: RuleText) => {
  const [[subject, tests] = [], another] = Object.entries(rule.if ?? {});
  const plain = rule.then === "allow" && !another && Object.keys(tests ?? {}).length === 1;
  return plain && /^(?:facts\.commands\[\]|args\.command)$/.test(subject ?? "")
    ? tests?.commands
    : undefined;
};

/** The plain lists of commands become one: the built-in sets, and each entry that they lack. */
function updateBash(
  policy: Document,
  before: { tools: { Bash: { rules?: RuleText[] } } },
  [everyday, steering]: RuleText[],
): void {
  const rules = before.tools.Bash.rules ?? [];
  const isEveryday = (rule: RuleText) =>
    listOf(rule) !== undefined && JSON.stringify(Reflect.get(rule, "budgets")) === '["commands"]';
  const entries = [...new Set(rules.filter(isEveryday).flatMap((rule) => listOf(rule) ?? []))];
  const own = entries.map(String).filter((entry) => !isBuiltIn(entry));
  const commands = [...sets.map((name) => `$${name}`), ...own];
  const rule = { ...everyday, if: { ...everyday?.if, "args.command": { commands } } };

  const list = rulesOf(policy, "Bash");
  const added = [rule, steering].map((each) => policy.createNode(each));
  // Added last, so that the list is never empty, and then moved to the front.
  list?.items.push(...added);
  dropRules(policy, "Bash", isEveryday);
  list?.items.unshift(...list.items.splice(-added.length));
  // Rules of the person's own on the parts of a line hold of each command in it just as well.
  if (list) {
    visit(list, {
      Pair(_, { key }) {
        if (isScalar(key) && key.value === "facts.commands[]") key.value = "args.command";
      },
    });
  }
  policy.deleteIn(["tools", "Bash", "facts", "commands[]"]);
  const facts = policy.getIn(["tools", "Bash", "facts"]);
  if (isMap(facts) && facts.items.length === 0) policy.deleteIn(["tools", "Bash", "facts"]);
}

function isBuiltIn(entry: string): boolean {
  const operands = sets.flatMap((name) => readCommandPattern(`$${name}`) ?? []);
  const line = readLine(entry.replace(/ \*$/, ""));
  return !line.doubt && !obstacleIn({ operands }, line) && !takesAnyTask(entry);
}

/** Such as `make *`, which takes more than the usual targets. */
function takesAnyTask(entry: string): boolean {
  const [probe] = readLine(entry.replace(/ \*$/, " unusual")).invocations;
  return (
    probe !== undefined && probe.tasks.length > 0 && probe.words.length === probe.nameLength + 1
  );
}
