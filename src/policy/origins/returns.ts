import { isJsonObject, type Json } from "../../json/value.ts";
import { find, parseSteps, type Step } from "../field.ts";
import type { Tool } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import type { Scalar } from "../rule.ts";

/** The origin of what the user said. */
export const USER = "user";

/** What a tool's result is worth. */
export interface Returns {
  trusted: boolean;
  private: boolean;
  /** The paths at which no outsider can choose a value, by the name that rules know them by. */
  vouches: ReadonlyMap<string, readonly (readonly Step[])[]>;
}

export function readReturns(entry: Entry): Returns {
  entry.only(["vouches", "trusted", "private"]);
  const vouches = entry
    .get("vouches")
    .entries()
    .map(([name, paths]) => {
      if (name.trim().toLowerCase() === USER) {
        paths.failKey(`Only the user's own words come from "${USER}".`, "Choose another name.");
      }
      if (paths.items().length === 0) paths.fail(`${paths.label} is empty.`, PATH_FIX);
      return [name.trim(), paths.items().map(readPath)] as const;
    });
  return {
    trusted: entry.get("trusted").boolean() ?? false,
    private: entry.get("private").boolean() ?? false,
    vouches: new Map(vouches),
  };
}

const PATH_FIX =
  'Write it in quotes: "owner.email", "[].recipient", "[]", or "." for the whole result.';

function readPath(entry: Entry): Step[] {
  const path = typeof entry.value === "string" ? entry.value.trim() : "";
  if (path === ".") return [];
  // A result may be a list itself, where arguments always start with a name.
  const steps = parseSteps(path.startsWith("[") ? `result${path}` : `result.${path}`)?.slice(1);
  if (steps && !/[*$,]/.test(path)) return steps;
  entry.expected("a path in the result", PATH_FIX);
  return [];
}

/** Refuses a `from` that names what no tool vouches for. */
export function checkSources(entries: Entry, tools: ReadonlyMap<string, Tool>): void {
  const declared = isJsonObject(entries.value) ? entries.entries() : [];
  const vouches = declared.map(([, tool]) => tool.get("returns").get("vouches").value);
  const names = [USER, ...vouches.flatMap((each) => (isJsonObject(each) ? Object.keys(each) : []))];
  for (const [name, { rules }] of tools) {
    const written = entries.get(name).get("rules").items();
    for (const [index, { conditions }] of rules.entries()) {
      for (const { subject } of conditions.filter(({ test }) => test === "from")) {
        for (const item of written[index]?.get("if").get(subject.name).get("from").items() ?? []) {
          const source = String(item.value).trim();
          if (typeof item.value !== "string" || names.includes(source)) continue;
          const add = `Add "returns: { vouches: { ${source}: PATH } }" to the tool that lists them.`;
          item.fail(`No tool vouches for "${source}".`, suggest(source, names, add));
        }
      }
    }
  }
}

export function usesOrigins(entry: Entry, tool: Tool | undefined): boolean {
  const conditions = tool?.rules.flatMap((rule) => rule.conditions) ?? [];
  return (
    entry.get("returns").given ||
    conditions.some(({ test, subject }) => test === "from" || subject.kind.startsWith("run."))
  );
}

/** Many tools give their result as the text of its JSON. */
export function structureOf(result: Json): Json {
  if (typeof result !== "string" || !/^\s*[[{]/.test(result)) return result;
  try {
    return JSON.parse(result.trim());
  } catch {
    return result;
  }
}

/** The single values at these paths. A list of them counts, and an object's parts do not. */
export function valuesAt(result: Json, paths: readonly (readonly Step[])[]): Scalar[] {
  return paths
    .flatMap((steps) => find(result, steps).filter((each) => each.location.length === steps.length))
    .flatMap(({ value }) => value ?? [])
    .filter((value) => typeof value !== "object")
    .filter((value) => !isRounded(value));
}

/** Reading JSON text has made it another number than the one that was written. */
const isRounded = (value: Scalar) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
