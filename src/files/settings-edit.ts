import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  parseTree,
} from "jsonc-parser";
import type { Json } from "../json/value.ts";

/** Sets a value in JSON with comments, in the file's own indent. An index of -1 appends. */
export function withValue(text: string, path: JSONPath, value: Json): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/** Takes out a value and its comma. `modify` would also take the comments around it. */
export function withoutValue(text: string, path: JSONPath): string {
  const found = nodeAt(text, path);
  const node = found?.parent?.type === "property" ? found.parent : found;
  if (!node?.parent) return text;
  const siblings = node.parent.children ?? [];
  const before = siblings[siblings.indexOf(node) - 1];
  const end = node.offset + node.length;
  const commaBefore = before && commaFrom(text, before.offset + before.length);
  const comma = commaFrom(text, end) ?? commaBefore;

  // The blanks before it go too, unless they end a comment that would swallow what follows.
  const start = text.slice(0, node.offset).trimEnd().length;
  const followsComment = start > (commaBefore ?? node.parent.offset) + 1;
  const from = followsComment && !/^,?[ \t]*[\r\n]/.test(text.slice(end)) ? node.offset : start;
  return applyEdits(text, [
    { offset: from, length: end - from, content: "" },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
  ]);
}

/** Takes out an object or a list that holds nothing, not even a comment. */
export function withoutEmpty(text: string, path: JSONPath): string {
  const { offset = 0, length = 0 } = nodeAt(text, path) ?? {};
  return /^[[{]\s*[\]}]$/.test(text.slice(offset, offset + length))
    ? withoutValue(text, path)
    : text;
}

function nodeAt(text: string, path: JSONPath) {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return tree && findNodeAtLocation(tree, path);
}

/** Where the next token stands, if it is a comma. */
function commaFrom(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
