import { isDeepStrictEqual } from "node:util";
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { Json, JsonObject } from "../../json/value.ts";
import { type Addition, withAdditions } from "./proposal.ts";

/**
 * The file's text with the addition written in, and every other byte as it was. Undefined if the
 * result would not mean just that, as when an anchor shares the tool's entry with another tool.
 */
export function writeAddition(text: string, addition: Addition, note: string): string | undefined {
  // A tool under a pattern has no entry to write in.
  if (!parse(text).hasIn(["tools", addition.tool])) return undefined;
  let written = text;
  for (const [name, budget] of Object.entries(addition.budgets)) {
    written = insert(written, [], "budgets", { [name]: budget });
  }
  for (const rule of addition.rules) {
    written = insert(written, ["tools", addition.tool], "rules", [rule], note);
  }
  const result = parse(written);
  const meant = withAdditions(parse(text).toJS({ maxAliasCount: -1 }), [addition]);
  const sound =
    result.errors.length === 0 && isDeepStrictEqual(result.toJS({ maxAliasCount: -1 }), meant);
  return sound ? written : undefined;
}

function parse(text: string) {
  return parseDocument(text.replace(/\r(?!\n)/g, "\n"), { merge: true, stringKeys: true });
}

/** Adds the one entry or element of `more` to the collection at `key`, which need not exist yet. */
export function insert(
  text: string,
  path: string[],
  key: string,
  more: Json,
  note?: string,
): string {
  const document = parse(text);
  const parent = path.length > 0 ? document.getIn(path, true) : document.contents;
  if (!isMap(parent)) return text;
  const own = parent.get(key, true);
  const inJson = /^\s*\{\s*"/.test(text);
  const style = { json: inJson, eol: /\r\n|\r|\n/.exec(text)?.[0] ?? "\n", note };
  if (isCollection(own)) return append(text, own, more, style);
  if (!isScalar(own) || !own.range) return append(text, parent, { [key]: more }, style);
  const [start, end] = own.range;
  const gap = text[start - 1] === " " ? "" : " ";
  const tail = text[end] === "#" ? " " : "";
  return text.slice(0, start) + gap + inline(more, inJson) + tail + text.slice(end);
}

interface Style {
  json: boolean;
  eol: string;
  /** A comment for the line above, where the layout has room for one. */
  note: string | undefined;
}

function append(text: string, collection: YAMLMap | YAMLSeq, more: Json, style: Style): string {
  const start = collection.range?.[0] ?? 0;
  const last = collection.items.at(-1);
  const splice = (at: number, added: string) => text.slice(0, at) + added + text.slice(at);
  if (collection.flow) {
    const piece = inline(more, style.json).slice(1, -1).trim();
    if (last === undefined) return splice(start + 1, piece);
    const lastStart = startOf(last);
    const ownLine = /[\r\n]/.test(text.slice(start, lastStart));
    const gap = ownLine ? style.eol + /^[ \t]*/.exec(lineBefore(text, lastStart))?.[0] : " ";
    return splice(endOf(last), `,${gap}${piece}`);
  }
  const indent = " ".repeat(lineBefore(text, start).length);
  const lines = blockLines(more, style.note).map((line) => style.eol + indent + line);
  // A block scalar takes in its own line break; anything else may have a comment after it.
  const end = text.slice(0, endOf(last)).trimEnd().length;
  return splice(end + text.slice(end).search(/[\r\n]|$/), lines.join(""));
}

/** The layout of the documentation: a line for each budget, and for each key and test of a rule. */
function blockLines(value: Json, note: string | undefined): string[] {
  const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
  const entries = (map: Json) =>
    Object.entries(map as JsonObject).flatMap(([key, inner]): string[] => {
      const name = inline(key, false);
      if (key === "if") return [`${name}:`, ...indented(entries(inner))];
      const nested = key === "rules" || (key === "budgets" && !Array.isArray(inner));
      return nested
        ? [`${name}:`, ...indented(blockLines(inner, note))]
        : [`${name}: ${inline(inner, false)}`];
    });
  if (!Array.isArray(value)) return entries(value);
  const [first, ...rest] = entries(value[0] ?? {});
  return [...(note ? [`# ${note}`] : []), `- ${first}`, ...indented(rest)];
}

export function inline(value: Json, json: boolean): string {
  if (json) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, false)).join(", ")}]`;
  // As the one element of a list, a value is quoted as it must be between brackets.
  if (typeof value !== "object" || value === null) {
    return stringify([value], { collectionStyle: "flow", lineWidth: 0 }).trim().slice(1, -1).trim();
  }
  const pairs = Object.entries(value).map((pair) => pair.map((each) => inline(each, false)));
  return `{ ${pairs.map((pair) => pair.join(": ")).join(", ")} }`;
}

function lineBefore(text: string, at: number): string {
  const lineStart = Math.max(text.lastIndexOf("\n", at - 1), text.lastIndexOf("\r", at - 1)) + 1;
  return text.slice(lineStart, at).replace(/^\ufeff/, "");
}

function startOf(item: unknown): number {
  if (isPair(item)) return startOf(item.key);
  return isNode(item) ? (item.range?.[0] ?? 0) : 0;
}

/** Where an item's last value ends. A block's own range also takes in the comments after it. */
function endOf(item: unknown): number {
  if (isPair(item)) return Math.max(endOf(item.key), endOf(item.value));
  if ((isMap(item) || isSeq(item)) && !item.flow) return endOf(item.items.at(-1));
  return isNode(item) ? (item.range?.[1] ?? 0) : 0;
}
