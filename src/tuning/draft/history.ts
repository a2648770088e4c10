import { Document, isMap, isScalar, visit } from "yaml";
import type { ActionRecord } from "../../actions/record.ts";
import { badInput } from "../../fault.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { compilePolicy } from "../../policy/compile/compile.ts";
import { observes } from "../../policy/observe/scope.ts";
import type { Policy } from "../../policy/policy.ts";
import { carveOut } from "./carve-out.ts";
import { declareObserved } from "./observed-tool.ts";
import { UNPLACED } from "./policy.ts";
import { Usage } from "./usage.ts";

/** A model can make up any number of tool names, of any form. */
const MOST_TOOLS = 500;
const TOOL_NAME = /^[\w.:/-]{1,128}$/;

export interface HistoryDraft {
  /** The active policy with the observed tools declared, and everything enforced. */
  policy: Policy;
  /** Commented YAML, under these lines of comment. */
  text(heading: readonly string[]): string;
  /** Calls whose tool was not drafted, for its name or because there are too many. */
  leftOut: number;
}

interface Remark {
  above: string[];
  onClass?: string | undefined;
}

/** Drafts from the calls of the tools that `active` observes. What it declares already is kept. */
export async function draftFromHistory(
  active: Policy,
  calls: AsyncIterable<{ action: ActionRecord }>,
): Promise<HistoryDraft> {
  const { usages, leftOut } = await usageIn(active, calls);
  const {
    version = 1,
    observe: _,
    classes,
    budgets,
    tools,
    ...rest
  } = structuredClone(active.document);
  const sections = { classes: mapOf(classes), budgets: mapOf(budgets), tools: mapOf(tools) };
  for (const entry of [...sections.classes.values(), ...sections.tools.values()])
    delete entry.observe;
  const document = (): JsonObject => ({
    version,
    ...rest,
    ...Object.fromEntries(
      Object.entries(sections)
        .filter(([, entries]) => entries.size > 0)
        .map(([name, entries]) => [name, Object.fromEntries(entries)]),
    ),
  });

  const declared = new Map<string, { why: string; untyped: string[] }>();
  for (const [name, usage] of usages) {
    if (active.tools.has(name)) continue;
    const { entry, ...about } = declareObserved(name, usage);
    sections.tools.set(name, entry);
    declared.set(name, about);
    staff(sections.classes, String(entry.class));
  }
  const remarks = new Map<string, Remark>();
  for (const tool of compilePolicy(document()).tools.values()) {
    const usage = usages.get(tool.name);
    if (!usage) continue;
    const isSettled = tool.decision || tool.pattern || tool.rules.length + tool.budgets.length > 0;
    const isKnownRead = tool.score === 0 && active.tools.has(tool.name);
    const carved = isSettled || isKnownRead ? undefined : carveOut(tool, usage);
    const added = Object.entries(carved?.budgets ?? {});
    const isFree = added.every(([name]) => !sections.budgets.has(name));
    if (isFree) {
      Object.assign(sections.tools.get(tool.name) ?? {}, carved?.settings);
      for (const [name, budget] of added) sections.budgets.set(name, budget);
    }
    const note = (isFree && carved?.note) || "Kept as it was declared.";
    const { why, untyped = [] } = declared.get(tool.name) ?? {};
    const unmasked = untyped.map(
      (name) => `${quote(name)} has a name that no path can spell, so it is not masked.`,
    );
    remarks.set(tool.name, {
      above: [`Calls: ${usage.calls}. ${note}`, ...unmasked],
      onClass: why,
    });
  }
  const drafted = document();
  return {
    policy: compilePolicy(drafted, { fresh: true }),
    text: (heading) => yamlOf(drafted, heading, remarks),
    leftOut,
  };
}

async function usageIn(active: Policy, calls: AsyncIterable<{ action: ActionRecord }>) {
  const usages = new Map<string, Usage>();
  let leftOut = 0;
  for await (const { action } of calls) {
    const { tool } = action;
    // What was stopped on arrival may have lost arguments, and shows nothing that should run.
    if (!observes(active, tool) || action.state === "blocked") continue;
    if (!usages.has(tool) && usages.size < MOST_TOOLS && TOOL_NAME.test(tool)) {
      usages.set(tool, new Usage());
    }
    usages.get(tool)?.add(action);
    leftOut += Number(!usages.has(tool));
  }
  if (usages.size > 0)
    return { usages: new Map([...usages].sort(([a], [b]) => a.localeCompare(b))), leftOut };
  throw badInput(
    'No call of an observed tool is on record. Set "observe: true", and run the agent.',
  );
}

function mapOf(section: Json | undefined): Map<string, JsonObject> {
  const entries = Object.entries(isJsonObject(section) ? section : {});
  return new Map(entries.map(([name, entry]) => [name, isJsonObject(entry) ? entry : {}]));
}

function staff(classes: Map<string, JsonObject>, name: string): void {
  const approvers = name === "money" ? "finance" : "reviewer";
  const risk = name === UNPLACED && { risk: { irreversibility: 2, blastRadius: 2, cost: 2 } };
  classes.set(name, { approvers, ...risk, ...classes.get(name) });
}

function yamlOf(drafted: JsonObject, heading: readonly string[], remarks: Map<string, Remark>) {
  const yaml = new Document(drafted, { aliasDuplicateObjects: false });
  const comment = (lines: readonly string[]) =>
    lines.map((line) => ` ${escapeHidden(line)}`).join("\n");
  yaml.commentBefore = comment(heading);
  visit(yaml, {
    Pair(_, { key, value }, path) {
      if (!isScalar(key)) return;
      // The document and its map, and then a pair and a map for each level.
      const level = path.length / 2;
      const section = yaml.get("tools");
      const remark = path.at(-1) === section ? remarks.get(String(key.value)) : undefined;
      key.spaceBefore = (level === 1 && key.value !== "version") || remark !== undefined;
      if (isMap(value)) value.flow = level > 3 || (level === 2 && path.at(-1) !== section);
      if (!remark || !isMap(value)) return;
      key.commentBefore = comment(remark.above);
      const toolClass = value.get("class", true);
      if (toolClass && remark.onClass) toolClass.comment = comment([remark.onClass]);
    },
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return yaml.toString({ lineWidth: 0 }).replace(/^tools:\n +\n/m, "tools:\n");
}
