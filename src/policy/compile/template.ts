import { isJsonObject } from "../../json/value.ts";
import { locales } from "../locale.ts";
import type { Reference, Signature, Tool } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import { referenceNames, resolveReference } from "./signature.ts";

/** A summary: literal text, values to show, and the sum of the money arguments. */
export type Template = readonly (string | { values: readonly Reference[] } | { total: true })[];

/** Reads `summary`: one template for every reader, or one for each locale. */
export function compileSummary(entry: Entry, tool: Signature): Tool["summary"] {
  const summary: Tool["summary"] = {};
  if (!entry.given) return summary;
  if (!isJsonObject(entry.value)) {
    const template = compileTemplate(entry, tool);
    for (const locale of locales) summary[locale] = template;
    return summary;
  }
  for (const [key, text] of entry.entries()) {
    const locale = locales.find((known) => known.toLowerCase() === key.toLowerCase());
    if (locale) summary[locale] = compileTemplate(text, tool);
    else {
      const fix = `Use ${locales.join(" or ")}, and put a summary that starts with { in quotes.`;
      text.failKey(`Unknown locale "${key}".`, fix);
    }
  }
  return summary;
}

function compileTemplate(entry: Entry, tool: Signature): Template {
  const pieces = (entry.text() ?? "").replace(/\s+/g, " ").split(/(\{\{|\}\}|\{[^{}]*\}|[{}])/);
  return pieces.flatMap((piece, index): Template => {
    if (index % 2 === 0) return piece === "" ? [] : [piece];
    if (piece === "{{" || piece === "}}") return [piece.charAt(0)];
    if (piece.length > 1) return placeholder(piece.slice(1, -1).trim(), entry, tool);
    entry.fail(
      `The summary has a lone "${piece}".`,
      "Write {name} for a value, {{ or }} for a brace.",
    );
    return [];
  });
}

function placeholder(name: string, entry: Entry, tool: Signature): Template {
  const reference = resolveReference(name, tool) ?? (name === "target" ? tool.target : undefined);
  if (reference) return [{ values: [reference] }];
  if (name === "amount" && tool.amount.length > 0) return [{ total: true }];
  const emails = [...tool.args.values()].filter((field) => field.type === "email");
  if (name === "recipients" && emails.length > 0) {
    return [{ values: emails.map((field) => ({ source: "args", field })) }];
  }
  entry.fail(
    `The summary names {${name}}, which this tool does not declare.`,
    suggest(name, referenceNames(tool), "Declare it under args."),
  );
  return [];
}
