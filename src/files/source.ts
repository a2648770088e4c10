import { readFileSync, realpathSync, statSync } from "node:fs";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf } from "../fault.ts";
import type { Location } from "../policy/field.ts";
import { PolicyError, type Problem } from "../policy/read/problem.ts";

/** A YAML or JSON file, read, that can say where each of its values was written. */
export interface Source {
  realPath: string;
  value: unknown;
  locate(path: Location, atKey?: boolean): Pick<Problem, "file" | "line" | "column">;
}

const largestFile = 4 * 1024 * 1024;

/** For the errors whose own message is written for a programmer. */
const causes: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: "The file holds several documents.",
  RESOURCE_EXHAUSTION: "The file is nested too deeply.",
};

const fixes: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Keep one of the two, or merge them.",
  MULTIPLE_DOCS: 'Remove the "---" line and join the parts.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put text that holds ": " in quotes.',
  TAG_RESOLVE_FAILED: "Put a value that starts with ! in quotes.",
};

const noBreakSpace = [
  "This line has a no-break space.",
  "Type an ordinary space instead.",
] as const;

/** Slips of pasting and typing that the parser reports as something else, or somewhere else. */
const slips: [pattern: RegExp, cause: string, fix: string][] = [
  [/(?:^|:) *\u00a0/m, ...noBreakSpace],
  [/^```/m, "This line is a Markdown fence.", "Remove it, and the one that closes it."],
  [/^ *\/[/*]/m, "Neither JSON nor YAML has // or /* comments.", "Start a comment with #."],
];

/** Throws a `PolicyError` if the file cannot be read or parsed. JSON is read as the YAML it is. */
export function readSource(file: string): Source {
  const lineCounter = new LineCounter();
  // YAML takes a lone CR for a line break, and this parser would let a comment run past it.
  const text = readText(file).replace(/\r(?!\n)/g, "\n");
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    stringKeys: true,
    prettyErrors: false,
  });
  const at = (offset: number) => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const problems: Problem[] = [];
  const refuse = (offset: number, message: string, fix: string) => {
    problems.push({ severity: "error", path: [], message, fix, ...at(offset) });
  };

  const errors = [...document.errors, ...document.warnings];
  const slip = errors.length > 0 && slips.find(([pattern]) => pattern.test(text));
  if (slip) refuse(text.search(slip[0]), slip[1], slip[2]);
  // What follows a syntax error is mostly its echo.
  const duplicates = errors.every(({ code }) => code === "DUPLICATE_KEY");
  const distinct = duplicates ? errors : errors.slice(0, 1);
  for (const { code, pos, message } of slip ? [] : distinct) {
    const fix = fixes[code] ?? "Check the indentation, quotes and brackets here and just above.";
    refuse(pos[0], causes[code] ?? `${message}.`, fix);
  }
  if (errors.length === 0) refuseAmbiguous(document, refuse);
  if (errors.length === 0 && document.contents === null) {
    refuse(0, "The file is empty, or holds only comments.", "Check that it was saved.");
  }
  if (problems.length === 0) {
    try {
      return {
        realPath: realpathSync(file),
        value: document.toJS({ maxAliasCount: 10_000 }),
        locate: (path, atKey) => at(offsetOf(document, path, atKey ?? false)),
      };
    } catch (error) {
      refuse(0, `${messageOf(error)}.`, "Check the anchors and merges.");
    }
  }
  throw new PolicyError(problems);
}

function readText(file: string): string {
  let message = `The file is larger than ${largestFile / 1024 / 1024} MiB.`;
  let fix = "Make it smaller.";
  try {
    if (statSync(file).size <= largestFile) {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
      if (!text.includes("\0")) return text;
      [message, fix] = ["The file is not UTF-8 text.", "Save it as UTF-8."];
    }
  } catch (error) {
    const code = error instanceof Error && "code" in error ? error.code : undefined;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      [message, fix] = ["The file is not UTF-8 text.", "Save it as UTF-8."];
    } else if (code === "ENOENT") {
      [message, fix] = ["There is no such file.", "Check the path."];
    } else [message, fix] = [`The file cannot be read: ${messageOf(error)}.`, "Check the path."];
  }
  throw new PolicyError([{ severity: "error", path: [], message, fix, file }]);
}

/** Refuses what YAML reads without complaint, but perhaps not as its author meant. */
function refuseAmbiguous(
  document: Document,
  refuse: (at: number, what: string, fix: string) => void,
) {
  const anchors = new Set<string>();
  visit(document, {
    Node(_, node, parents) {
      const start = node.range?.[0] ?? 0;
      if (isAlias(node)) {
        const fix = "Put text that starts with * in quotes.";
        if (!anchors.has(node.source)) refuse(start, `There is no anchor "${node.source}".`, fix);
        return;
      }
      if (isScalar(node) && node.type === "PLAIN" && /^\u00a0|:\u00a0/.test(node.source ?? "")) {
        refuse(start, ...noBreakSpace);
      }
      if (node.anchor) anchors.add(node.anchor);
      if (isScalar(node) && typeof node.value === "number") {
        const doubt = doubtOfNumber(node.source ?? "", node.value, parents.at(-1));
        if (doubt) refuse(start, ...doubt);
      }
      // In braces, `max: 1,000` reads as `max: 1` and an empty key `000`.
      for (const { key, value } of isMap(node) && node.flow ? node.items : []) {
        if (!isScalar(key) || value !== null) continue;
        const fix = /^\d/.test(String(key.value))
          ? "Write numbers without commas: 1000 or 12.50."
          : 'Write "key: value" with a space, and put text that holds a comma in quotes.';
        refuse(key.range?.[0] ?? 0, `"${key.value}" is read as a key with no value.`, fix);
      }
    },
  });
}

function doubtOfNumber(text: string, value: number, parent: unknown): [string, string] | undefined {
  if (/^-?[1-9]\d{0,2}\.\d\d0$/.test(text)) {
    const fix = `Write ${text.replace(".", "")} or ${value}.`;
    return [`${text} could have a thousands mark or a decimal point.`, fix];
  }
  if (/^-?0\d/.test(text)) {
    return [`${text} would lose its leading zero.`, "Put it in quotes, or drop the zero."];
  }
  // Generated schemas bound 64-bit integers, and rounding such a bound changes no call's result.
  const bound = isPair(parent) && /^(?:exclusiveM|m)(?:in|ax)imum$/.test(String(parent.key));
  if (
    Number.isFinite(value) &&
    (bound || !/^-?\d+$/.test(text) || BigInt(text) === BigInt(value))
  ) {
    return undefined;
  }
  return [`${text} cannot be held exactly as a number.`, "Put it in quotes if it is text."];
}

/** Where the value at `path` starts, or else the nearest thing that holds it. */
function offsetOf(document: Document, path: Location, atKey: boolean): number {
  const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.value === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    if (node === undefined) return offset;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return atKey ? offset : (startOf(node) ?? offset);
}
