import { isJsonObject } from "../../json/value.ts";
import { compileTool } from "../compile/tool.ts";
import { treatmentOf } from "../decide/treatment.ts";
import { readReturns } from "../origins/returns.ts";
import type { Policy, Tool } from "../policy.ts";
import { Entry } from "../read/entry.ts";
import type { ListedTool } from "../read/tool-list.ts";
import { definitionOf } from "./definition.ts";
import { fits, isPattern } from "./pattern.ts";
import { ToolTable } from "./table.ts";

type Shared = Pick<Policy, "classes" | "budgets" | "tenants" | "observe" | "unlisted">;

/** Who decides on a tool that was not seen, if neither its pattern nor `unlisted` names a role. */
const LAST_RESORT = "admin";

const strictestFirst = ["blocked", "suggests", "asks", "mayAsk", "allows", "observed"];

/** Compiles `tools`, with each pattern applied to the listed tools that it is the best fit for. */
export function compileTools(
  entries: Entry,
  declared: readonly [string, Entry][],
  listed: ReadonlyMap<string, ListedTool>,
  shared: Shared,
): ToolTable {
  const compiled = declared.flatMap(
    ([name, entry]) =>
      compileTool(name, entry, isPattern(name) ? undefined : listed.get(name), shared) ?? [],
  );
  const patterns = compiled.filter(({ name }) => isPattern(name)).sort(mostSpecificFirst);
  const seen = [...listed].flatMap(([name, listing]) => {
    const pattern = patterns.find((each) => fits(each.name, name))?.name;
    if (pattern === undefined || isPattern(name) || entries.get(name).given) return [];
    if (name.startsWith("askfirst.")) return [];
    const tool = compileTool(name, entries.get(pattern), listing, shared, pattern);
    const schema = listing.schema.value;
    if (!tool || !isJsonObject(schema)) return [];
    return [{ ...tool, pattern, seen: definitionOf(schema, listing.description) }];
  });
  return new ToolTable(
    [...compiled.filter(({ name }) => !isPattern(name)), ...seen],
    patterns.map((pattern) => standInFor(pattern, shared)),
  );
}

/** More characters that are not `*` win. Of two with as many, the stricter does. */
function mostSpecificFirst(one: Tool, other: Tool): number {
  const length = ({ name }: Tool) => name.replaceAll("*", "").length;
  const laxity = (tool: Tool) => strictestFirst.indexOf(treatmentOf(tool, ""));
  return (
    length(other) - length(one) ||
    laxity(one) - laxity(other) ||
    other.score - one.score ||
    (one.name < other.name ? -1 : 1)
  );
}

/** Nobody has looked at what it stands for, so that never runs alone and vouches for nothing. */
function standInFor(written: Tool, { unlisted }: Shared): Tool {
  const returns = { ...readReturns(new Entry(undefined)), private: true };
  const standIn = { ...written, pattern: written.name, written, returns, standing: undefined };
  const treatment = treatmentOf({ ...written, observe: false }, "");
  if (treatment !== "allows" && treatment !== "mayAsk") return standIn;
  const approvers = unlisted?.routing.approvers ?? LAST_RESORT;
  return {
    ...standIn,
    unseen: true,
    decision: "ask",
    risk: { ...written.risk, irreversibility: 2 },
    score: 2,
    routing: { approvers, ...written.routing },
    tenantRouting: new Map(
      [...written.tenantRouting].map(([tenant, routing]) => [tenant, { approvers, ...routing }]),
    ),
  };
}
