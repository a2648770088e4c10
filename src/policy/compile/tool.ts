import { isJsonObject } from "../../json/value.ts";
import { readReturns } from "../origins/returns.ts";
import type { Policy, RoutingSettings, Tool, ToolClass } from "../policy.ts";
import { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import type { ListedTool } from "../read/tool-list.ts";
import { withResourceArgs } from "../resources/args.ts";
import { isResourceRead } from "../resources/name.ts";
import { readPermit } from "../standing/permit.ts";
import { readTime } from "../time.ts";
import { readBudgetList } from "./budget.ts";
import { builtInClasses, readRisk, scoreOf } from "./classes.ts";
import { readRouting, routingKeys } from "./routing.ts";
import { checkMeasurable, compileRules } from "./rule.ts";
import { compileSignature } from "./signature.ts";
import { compileSummary } from "./template.ts";

const toolKeys = [
  "class",
  "description",
  "risk",
  "reason",
  "decision",
  "observe",
  "reviewed",
  "audience",
  "schema",
  "args",
  "facts",
  "target",
  "amount",
  "summary",
  "returns",
  "standing",
  "budgets",
  "rules",
  ...routingKeys,
];

/** Undefined if the tool has no usable class, after its other mistakes have been recorded too. */
export function compileTool(
  name: string,
  entry: Entry,
  listed: ListedTool | undefined,
  policy: Pick<Policy, "classes" | "budgets" | "tenants" | "observe">,
  pattern = name,
): Tool | undefined {
  if (!isJsonObject(entry.value)) {
    const written = typeof entry.value === "string" ? entry.value : "read";
    return entry.expected("a map", `Write { class: ${written} }, for example.`);
  }
  const spelt = entry.only(toolKeys);
  const toolClass = readClass(entry, policy.classes, spelt);
  const risk = readRisk(entry, toolClass?.risk ?? builtInClasses.read);
  const schema = entry.get("schema").given ? entry.get("schema") : listed?.schema;
  const signature = compileSignature(
    isResourceRead(name) ? withResourceArgs(entry) : entry,
    schema,
  );
  const budgets = new Set([
    // A class can hold tools that move no money, and its limits on amounts pass them by.
    ...(toolClass?.budgets ?? []).filter(
      ({ currency }) => !currency || signature.amount.length > 0,
    ),
    ...readBudgetList(entry.get("budgets"), policy.budgets, (budget, item) =>
      checkMeasurable(budget, item, signature),
    ),
  ]);
  const owner = { ...signature, name, score: scoreOf(risk), budgets: [...budgets] };
  const rules = compileRules(entry.get("rules"), owner, policy.budgets);
  const routing = readRouting(entry);
  const details = {
    description: entry.get("description").text() ?? listed?.description,
    reason: typeof entry.value.reason === "string" ? entry.value.reason.trim() : undefined,
    decision: readDecision(entry.get("decision")),
    observe: entry.get("observe").boolean() ?? toolClass?.observe ?? policy.observe,
    reviewed: readDate(entry.get("reviewed")),
    audience: entry.get("audience").text(),
    returns: readReturns(entry.get("returns")),
    standing: (readPermit(entry.get("standing")) ?? toolClass?.standing) || undefined,
    summary: compileSummary(entry.get("summary"), signature),
  };
  if (!toolClass) return undefined;

  const tenantRouting = new Map<string, RoutingSettings>();
  for (const [id, tenant] of policy.tenants) {
    const ofClass = tenant.classes.get(toolClass.name);
    const ofTool = tenant.tools.get(name) ?? tenant.tools.get(pattern);
    if (ofClass || ofTool) {
      tenantRouting.set(id, { ...toolClass.routing, ...ofClass, ...routing, ...ofTool });
    }
  }
  const tool: Tool = {
    ...owner,
    ...details,
    class: toolClass.name,
    risk,
    rules,
    routing: { ...toolClass.routing, ...routing },
    tenantRouting,
  };
  if (tool.standing && tool.standing.amount === undefined && tool.amount.length > 0) {
    entry.warn(
      `${name} has an amount and "standing" sets none, so no standing approval is offered.`,
      'Add "amount:" to it, or set "standing: false" on this tool.',
    );
  }
  if (spelt && needsApprovers(tool) && tool.routing.approvers === undefined) {
    entry.failKey(
      `${name} can ask, but has no approvers.`,
      `Add "approvers: ROLE" to the tool, or to "${tool.class}" under classes.`,
    );
  }
  return tool;
}

/** What stands in for a tool that the policy does not list, if it wants those to ask. */
export function compileUnlisted(
  entry: Entry,
  policy: Pick<Policy, "classes" | "budgets" | "tenants" | "observe">,
): Tool | undefined {
  if (!entry.given) return undefined;
  if (!isJsonObject(entry.value)) {
    return entry.expected("a map", "Write { class: production }, or remove it to block them.");
  }
  if (!entry.only(["class", ...routingKeys])) return undefined;
  const asking = new Entry({ ...entry.value, decision: "ask" }, entry.path, entry.problems);
  return compileTool("An unlisted tool", asking, undefined, policy);
}

function needsApprovers(tool: Tool): boolean {
  if (tool.decision) return tool.decision === "ask";
  return (
    tool.score > 0 ||
    tool.budgets.some((budget) => !budget.cap) ||
    tool.rules.some(({ verdict, routing, budgets }) =>
      verdict === "ask" ? routing.approvers === undefined : budgets.length > 0,
    )
  );
}

function readClass(tool: Entry, classes: Policy["classes"], spelt: boolean): ToolClass | undefined {
  const entry = tool.get("class");
  if (!entry.given && spelt)
    tool.failKey(`${tool.label} has no class.`, suggest("", classes.keys()));
  const name = entry.text();
  if (name === undefined) return undefined;
  return (
    classes.get(name) ?? entry.fail(`There is no class "${name}".`, suggest(name, classes.keys()))
  );
}

function readDecision(entry: Entry): Tool["decision"] {
  if (entry.value !== "allow") return entry.oneOf(["ask", "block"]);
  return entry.fail('"decision" can only tighten a tool.', "Write an allow rule instead.");
}

function readDate(entry: Entry): string | undefined {
  const { value } = entry;
  const time = typeof value === "string" || typeof value === "number" ? readTime(value) : {};
  const fix = "Write year, month and day: 2026-01-31.";
  if ("at" in time) return time.day ?? entry.expected("a date", fix);
  if (!time.cause) return entry.expected("a date", fix);
  return entry.fail(`${entry.label} must be a date, but "${value}" ${time.cause}.`, fix);
}
