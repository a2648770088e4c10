import { basename, dirname, extname, sep } from "node:path";
import type { Value } from "../argument-types/type.ts";
import { startingFolder } from "../decide/paths.ts";
import { normalForms, type TypedCall } from "../decide/read-call.ts";
import { keyOf } from "../lookup.ts";
import {
  everyInvocation,
  type Invocation,
  quoteWord,
  type ShellLine,
} from "../shell/shell-line.ts";

/** What a later call's command, path or URL must be, beside its target and recipients. */
export type Pattern =
  | { kind: "command"; text: string }
  | { kind: "files"; folder: string; extension: string }
  | { kind: "file"; path: string }
  | { kind: "host"; host: string };

/** Two calls of one tool are alike if their keys are equal. */
export interface Likeness {
  key: string;
  patterns: Pattern[];
}

const LONGEST_PATTERN = 1000;
const MOST_PATTERNS = 10;

/** These run whatever a file, their input or a word tells them to, and the agent may write that. */
const RUNS_CODE =
  /^(?:(?:ba|da|z|k|c|tc|fi|a)?sh|busybox|pwsh|powershell|cmd|i?python|pypy|node(?:js)?|deno|bunx?|tsx|ts-node|npx|pnpx|uvx|pipx|perl|ruby|php|lua(?:jit)?|Rscript|R|java|julia|tclsh|expect|osascript|[gmn]?awk|eval|exec|source|\.|xargs|parallel|watch|sudo|doas|su|ssh|psql|mysql|sqlite)[\d.]*(?:\.exe)?$/;
const RUNS_CODE_AFTER = new Set(["exec", "dlx", "x", "eval"]);

function runsCode({ words }: Invocation): boolean {
  const [program = "", next = ""] = words.map(({ text }) => text ?? "");
  const isOwn = program.includes("/") && !/^\/(?:usr\/(?:local\/)?)?s?bin\/[^/]+$/.test(program);
  const compiles = next === "run" && ["go", "cargo", "docker", "podman"].includes(program);
  return isOwn || compiles || RUNS_CODE.test(basename(program)) || RUNS_CODE_AFTER.has(next);
}

/** How much of a command's output is shown makes no other command of it. */
const CUTS_OUTPUT = /(?:\s+2>&1)?(?:\s*(?<![>|])\|\s*(?:head|tail)(?:\s+-(?:n\s*)?\d+)?)?$/;

function commandPattern(text: string, line: ShellLine): Pattern | undefined {
  const invocations = everyInvocation(line.invocations);
  const isKnown = invocations.every(({ words }) => words.every((word) => word.text !== undefined));
  if (line.doubt || !isKnown || invocations.some(runsCode)) return undefined;
  if (text.length > LONGEST_PATTERN || /[\n\\]/.test(text)) return undefined;
  const [only] = line.invocations;
  const isPlain = line.simple && only && !only.adjusted && line.accesses.length === 0;
  const words = isPlain && only.words.every(({ from }) => !from) ? only.words : undefined;
  const spelt = words?.map((word) => quoteWord(word.text ?? "")).join(" ");
  return { kind: "command", text: spelt ?? text.trim().replace(CUTS_OUTPUT, "") };
}

/** Files of one kind in one folder. Near the root, or where settings hide, only the file itself. */
function pathPattern(path: string): Pattern {
  const [folder, extension] = [dirname(path), extname(path)];
  const parts = path.split(sep).filter(Boolean);
  const depth = /^(?:home|Users)$/.test(parts[0] ?? "") ? 4 : 3;
  const isSystem = /^(?:etc|usr|bin|sbin|lib\d*|boot|dev|proc|sys)$/.test(parts[0] ?? "");
  const isNarrow =
    parts.length >= depth && !isSystem && !parts.some((part) => /^\.|^s?bin$/.test(part));
  return isNarrow && extension ? { kind: "files", folder, extension } : { kind: "file", path };
}

function patternsOf(value: Value): (Pattern | undefined)[] {
  if (value.kind === "command") return [commandPattern(value.value, value.line)];
  // A statement may do anything, so no description of it is narrow.
  if (value.kind === "scalar" && value.sql) return [undefined];
  if (value.kind === "path") return value.real.map(pathPattern);
  if (value.kind === "address" && value.link) return [{ kind: "host", host: value.domain }];
  return value.kind === "unreadable" ? [undefined] : [];
}

/** Undefined if no narrow description fits the call, so that no approval of it can stand. */
export function likenessOf({
  tool,
  call,
  values,
  target,
  recipients,
}: TypedCall): Likeness | undefined {
  if (tool.target?.source === "facts" && !call.attested) return undefined;
  const found: (Pattern | undefined)[] = [];
  const key: unknown[] = [];
  for (const field of tool.args.values()) {
    const own = (values.get(field) ?? []).flatMap(patternsOf);
    if (own.length === 0) continue;
    // The pattern is shown to people, and stored.
    if (field.secret || (field.personal && field.type !== "url")) return undefined;
    found.push(...own);
    key.push(field.path, [...new Set(own.map((each) => JSON.stringify(each)))].sort());
  }
  const patterns = [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
  if (patterns.length > MOST_PATTERNS || !patterns.every((each) => each !== undefined)) {
    return undefined;
  }
  if (patterns.some(({ kind }) => kind === "command")) {
    // The same words do something else in another folder.
    key.push(startingFolder(call.args), call.paths?.get(keyOf({ written: "." })));
  }
  const isPatterned =
    tool.target?.source === "args" && ["path", "shell"].includes(tool.target.field.type);
  key.push(isPatterned ? [] : normalForms(target).sort(), normalForms(recipients).sort());
  return { key: JSON.stringify(key), patterns };
}
