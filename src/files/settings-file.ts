import { readFileSync } from "node:fs";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { badInput, messageOf } from "../fault.ts";
import { quote } from "../json/quote.ts";
import type { Json } from "../json/value.ts";
import { wordsOf } from "../policy/compile/warnings.ts";

/** What the program that owns a file takes besides plain JSON. */
export interface Dialect {
  comments: boolean;
  trailingCommas: boolean;
}

/** Another program's settings, with any byte order mark. A wrong byte would be lost in a rewrite. */
export function readSettingsText(file: string): string {
  let text = "\0";
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    // The decoder throws a TypeError, and the file system never does.
    if (!(error instanceof TypeError)) throw badInput(`Cannot read ${file}: ${messageOf(error)}.`);
  }
  if (text.includes("\0")) throw badInput(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

/** Throws with the line and the cause. No message quotes a value, which may be a credential. */
export function parseSettings(
  text: string,
  file: string,
  { comments, trailingCommas }: Dialect = { comments: true, trailingCommas: true },
): Json {
  const parse = (allowTrailingComma: boolean, disallowComments: boolean) => {
    const errors: ParseError[] = [];
    const options = { allowTrailingComma, disallowComments };
    return { tree: parseTree(text.replace(/^\uFEFF/, " "), errors, options), error: errors[0] };
  };
  const refuse = (offset: number, cause: string) =>
    badInput(`${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}`);
  if (/^\s*```/.test(text)) throw refuse(0, "Remove the Markdown fence around the JSON.");
  const { tree, error } = parse(true, false);
  if (error || !tree) {
    const cause = wordsOf(error ? printParseErrorCode(error.error) : "empty").join(" ");
    throw refuse(error?.offset ?? 0, `This is not JSON: ${cause}.`);
  }
  const comment = !comments && parse(true, true).error;
  if (comment) throw refuse(comment.offset, "This file is plain JSON. Remove the comment.");
  const comma = !trailingCommas && parse(false, false).error;
  if (comma) throw refuse(comma.offset, "Remove the comma before this closing bracket.");

  const nodes = [tree];
  for (const { type, children = [] } of nodes) {
    const keys = new Set<string>();
    for (const child of children) {
      nodes.push(child);
      const key = type === "object" ? child.children?.[0]?.value : undefined;
      if (keys.has(key)) throw refuse(child.offset, `${quote(key)} is there twice. Keep one.`);
      // Those who think that JSON has no comments write them under such a key, many times.
      if (key !== undefined && !key.startsWith("//")) keys.add(key);
    }
  }
  return JSON.parse(JSON.stringify(getNodeValue(tree)));
}
