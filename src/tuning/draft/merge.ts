import { isCollection, isMap, isNode, isScalar, parse, parseDocument } from "yaml";
import type { Json } from "../../json/value.ts";
import type { Policy } from "../../policy/policy.ts";
import { insert } from "../recalibrate/patch.ts";
import { budgetLines, classLines, type DraftedTool, scalar, toolLines } from "./policy.ts";

/** A policy's text with entries added, and what they need. Every byte that was there stays. */
export function withTools(
  text: string,
  policy: Policy,
  drafted: readonly DraftedTool[],
  schemas?: string,
): string {
  const classes = new Set(drafted.map((tool) => tool.class));
  const written = Object.keys(Object(policy.document.classes));
  for (const name of written) classes.delete(name);
  const staffed = drafted.map((tool) => {
    const isUnstaffed =
      written.includes(tool.class) && !policy.classes.get(tool.class)?.routing.approvers;
    const lines = tool.lines.filter((line) => !line.trimStart().startsWith("#+"));
    const asks = tool.class !== "read" && tool.class !== "draft";
    return { ...tool, lines: isUnstaffed && asks ? [...lines, "  approvers: reviewer"] : lines };
  });
  const budgets = budgetLines(drafted.filter(({ budget = "" }) => !policy.budgets.has(budget)));
  let result = addUnder(text, "tools", ["", ...toolLines(staffed)]);
  result = addUnder(result, "classes", classLines(classes));
  result = addUnder(result, "budgets", budgets);
  if (schemas === undefined) return result;
  const root = documentOf(result).contents;
  if (isMap(root) && root.flow) return insert(result, [], "schemas", schemas);
  return spliced(result, result.length, [`schemas: ${scalar(schemas)}`]);
}

function documentOf(text: string) {
  return parseDocument(text.replace(/\r(?!\n)/g, "\n"), { stringKeys: true });
}

/** Adds `lines`, which are indented by two spaces, to the end of a top-level map. */
function addUnder(text: string, key: string, lines: string[]): string {
  if (lines.every((line) => line === "")) return text;
  const root = documentOf(text).contents;
  const own = isMap(root) ? root.get(key, true) : undefined;
  if (!isMap(root) || root.flow || (isCollection(own) && own.flow)) {
    return Object.entries<Json>(parse(lines.join("\n"))).reduce(
      (sofar, [name, entry]) => insert(sofar, [], key, { [name]: entry }),
      text,
    );
  }
  const keys = root.items.map((pair) => (isScalar(pair.key) ? pair.key : undefined));
  const index = keys.findIndex((each) => each?.value === key);
  if (index < 0) return spliced(text, text.length, ["", `${key}:`, ...lines]);

  // Indented comments at the end belong to the last entry, and others to the next section.
  const [start = 0, end = text.length] = [keys[index]?.range?.[0], keys[index + 1]?.range?.[0]];
  const last = [...text.slice(start, end).matchAll(/^(?:[ \t]+\S.*|[^\s#.-].*)/gm)].at(-1);
  const first = isMap(own) ? own.items[0]?.key : undefined;
  const before = isNode(first) ? text.slice(0, first.range?.[0]) : "  ";
  const indent = /[ ]*$/.exec(before.slice(-80))?.[0] ?? "  ";
  const moved = lines.map((line) => line && indent + line.slice(2));
  return spliced(text, start + (last?.index ?? 0) + (last?.[0].length ?? 0), moved);
}

/** Puts lines after the one that ends at `at`, with the file's own line ends. */
function spliced(text: string, at: number, lines: string[]): string {
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const head = text.slice(0, at);
  const added = head.endsWith(eol) ? lines.join(eol) + eol : eol + lines.join(eol);
  return head + added + text.slice(at);
}
