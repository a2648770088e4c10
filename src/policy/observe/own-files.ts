import { basename, dirname, resolve } from "node:path";
import { isJsonObject, type Json } from "../../json/value.ts";
import type { Call } from "../call.ts";
import { wordsOf } from "../compile/warnings.ts";
import { reachesProtected, startingFolder } from "../decide/paths.ts";
import { checkFiles } from "../decide/reached-files.ts";
import { readCall } from "../decide/read-call.ts";
import { find } from "../field.ts";
import { keyOf, type Lookup } from "../lookup.ts";
import type { Tool } from "../policy.ts";
import { areQuickToRead, readLine } from "../shell/read-line.ts";

/** No system opens a longer path. */
const LONGEST_PATH = 4096;

const commandWord = /^(?:commands?|cmd|cmdline|script|shell)$/;
const pathWord =
  /^(?:(?:file)?paths?|files?|filenames?|dirs?|directory|folder|source|src|dest|destination|target)$/;
const removalWord = /^(?:delete|remove|destroy|purge|wipe|erase|move|rename|rm|rmdir|mv)$/;

const has = (name: string, word: RegExp) => wordsOf(name).some((each) => word.test(each));

interface Text {
  argument: string;
  value: string;
  kind: "path" | "shell" | "other";
}

/**
 * The argument by which a call may reach the gate's own files, if any. Nobody looks at an observed
 * call, and its tool may be undeclared or its arguments invalid, so every text in it is tried as a path.
 */
export function ownFileIn(
  tool: Tool | undefined,
  call: Call,
  files: { cwd: string | undefined; lookUp(lookup: Lookup): readonly string[] },
): string | undefined {
  const own = call.protectedPaths;
  if (own.length === 0) return undefined;
  const typed = tool && readCall(tool, call);
  if (typed && !("problem" in typed)) {
    const { block, unresolvedPath } = checkFiles(typed, () => false);
    if (block?.code === "protected_path") return block.argument;
    if (unresolvedPath !== undefined) return unresolvedPath;
  }

  const lookUp = (lookup: Lookup) => call.paths?.get(keyOf(lookup)) ?? files.lookUp(lookup);
  const reaches = (real: readonly string[], removes: boolean) =>
    real.some((path) => reachesProtected(path, own, removes));
  const names = (written: string, removes: boolean) =>
    written !== "" &&
    written.length <= LONGEST_PATH &&
    reaches([...lookUp({ written }), resolve(files.cwd ?? "/", written)], removes);
  const texts = textsOf(tool, call.args);
  const lines = texts.flatMap(({ kind, value }) => (kind === "shell" ? value : []));
  const canRead = lines.length < 2 || areQuickToRead(lines);
  const removes = tool ? tool.score > 0 : has(call.tool, removalWord);

  return texts.find(({ kind, value }) => {
    if (kind === "other") return names(value, false);
    if (kind === "path") {
      // A host that does not say where it stands may stand beside any of the gate's files.
      const beside =
        files.cwd === undefined ? own.map((path) => resolve(dirname(path), value)) : [];
      return names(value, removes) || reaches(beside, false);
    }
    const line = canRead ? readLine(value, lookUp, startingFolder(call.args)) : undefined;
    if (line?.accesses.some(({ real, use }) => reaches(real, use === "removes"))) return true;
    // A script inside the line, or a line that cannot be read, may still spell the name out.
    const words = value.split(/[\s"'`;|&<>(),=]+/);
    return words.some(
      (word) => own.some((path) => word.includes(basename(path))) && names(word, false),
    );
  })?.argument;
}

function textsOf(tool: Tool | undefined, args: Json): Text[] {
  const declared = new Map<Json | undefined, Text["kind"]>();
  for (const { type, steps } of tool?.args.values() ?? []) {
    if (type !== "path" && type !== "shell") continue;
    for (const { value } of find(args, steps)) declared.set(value, type);
  }
  const texts: Text[] = [];
  const visit = (value: Json, name: string, argument: string | undefined): void => {
    if (typeof value === "string") {
      const guess = has(name, commandWord) ? "shell" : has(name, pathWord) ? "path" : "other";
      texts.push({
        argument: argument?.slice(0, 100) ?? "",
        value,
        kind: declared.get(value) ?? guess,
      });
    } else if (Array.isArray(value)) {
      for (const item of value) visit(item, name, argument);
    } else if (isJsonObject(value)) {
      for (const [key, inner] of Object.entries(value)) visit(inner, key, argument ?? key);
    }
  };
  visit(args, "", undefined);
  return texts;
}
