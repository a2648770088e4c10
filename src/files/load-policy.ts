import { dirname, isAbsolute, join } from "node:path";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { compilePolicy, copyDocument } from "../policy/compile/compile.ts";
import { childOf } from "../policy/field.ts";
import type { Policy } from "../policy/policy.ts";
import type { PolicyDocument } from "../policy/read/document.ts";
import { PolicyError, type Problem } from "../policy/read/problem.ts";
import { realPaths } from "./real-path.ts";
import { addSeenTools, seenFileOf } from "./seen-tools.ts";
import { readSource, type Source } from "./source.ts";

export type { PolicyDocument };

/** Relative `schemas` and `under` roots start at the file's folder. */
export async function loadPolicy(path: string): Promise<Policy> {
  const source = readSource(path);
  return build(source.value, dirname(path), source, path);
}

/** Relative `schemas` and `under` roots start at the working directory. */
export function definePolicy(document: PolicyDocument): Policy {
  return build(document, ".", undefined);
}

function build(
  written: unknown,
  folder: string,
  source: Source | undefined,
  path?: string,
): Policy {
  const schemaFiles = new Map<number, Source>();
  const locate = (problem: Problem): Problem => {
    if (problem.file !== undefined) return problem;
    const [top, index, ...rest] = problem.path;
    const schemaFile = top === "schemas" ? schemaFiles.get(Number(index)) : undefined;
    const place =
      schemaFile?.locate(rest, problem.atKey) ?? source?.locate(problem.path, problem.atKey);
    return { ...problem, ...place };
  };
  const locateAll = (problems: readonly Problem[]) =>
    problems
      .map(locate)
      .sort(
        (a, b) =>
          (a.file ?? "").localeCompare(b.file ?? "") ||
          (a.line ?? 0) - (b.line ?? 0) ||
          (a.column ?? 0) - (b.column ?? 0),
      );

  try {
    const { document } = copyDocument(written);
    inlineSchemas(document, folder, schemaFiles);
    const seen =
      path && addSeenTools(document, path) ? realPaths(seenFileOf(path), process.cwd()) : [];
    makeRootsReal(document, folder);
    const policy = compilePolicy(document, { fresh: true });
    const files = [...(source ? [source] : []), ...schemaFiles.values()].map((s) => s.realPath);
    return {
      ...policy,
      files: [...new Set([...files, ...seen])],
      warnings: locateAll(policy.warnings),
    };
  } catch (error) {
    throw error instanceof PolicyError ? new PolicyError(locateAll(error.problems)) : error;
  }
}

function inlineSchemas(document: JsonObject, folder: string, files: Map<number, Source>): void {
  const lists = typeof document.schemas === "string" ? [document.schemas] : document.schemas;
  if (!Array.isArray(lists)) return;
  document.schemas = lists.map((list, index) => {
    if (typeof list !== "string") return list;
    const file = readSchemaFile(isAbsolute(list) ? list : join(folder, list), index);
    files.set(index, file);
    return file.value as Json;
  });
}

/** A file that cannot be read at all has no line to point at, so the line that names it stands in. */
function readSchemaFile(path: string, index: number): Source {
  try {
    return readSource(path);
  } catch (error) {
    const [problem] = error instanceof PolicyError ? error.problems : [];
    if (!problem || problem.line !== undefined) throw error;
    const message = `${path}: ${problem.message}`;
    throw new PolicyError([{ ...problem, path: ["schemas", index], message, file: undefined }]);
  }
}

/** Leaves anything malformed as it is, for the compiler to report. */
function makeRootsReal(document: JsonObject, folder: string): void {
  const valuesIn = (map: Json | undefined) => (isJsonObject(map) ? Object.values(map) : []);
  const real = (root: Json) =>
    typeof root === "string" ? (realPaths(root.trim(), folder)[0] ?? root) : root;
  const everyTests = valuesIn(document.tools)
    .flatMap((tool) => childOf(tool, "rules") ?? [])
    .flatMap((rule) => valuesIn(childOf(rule, "if")));
  for (const tests of everyTests) {
    if (!isJsonObject(tests) || tests.under === undefined) continue;
    tests.under = Array.isArray(tests.under) ? tests.under.map(real) : real(tests.under);
  }
}
