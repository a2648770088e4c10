import { basename, isAbsolute, normalize, resolve } from "node:path";
import type { Value } from "../argument-types/type.ts";
import type { FileProblem, PolicyReason } from "../decision.ts";
import { hiddenOf } from "../field.ts";
import { isSearchKey } from "../lookup.ts";
import type { SecretFiles } from "../secret-files.ts";
import type { Access, Use } from "../shell/shell-line.ts";
import { reachesProtected, writtenPaths } from "./paths.ts";
import type { TypedCall } from "./read-call.ts";

/** What the files that a call reaches mean for it, whatever its rules say. */
export interface ReachedFiles {
  block?: PolicyReason | undefined;
  ask?: PolicyReason | undefined;
  /** A path argument that could not be resolved, and so may be one of the gate's own. */
  unresolvedPath?: string | undefined;
}

export function checkFiles(typed: TypedCall, isSecret: SecretFiles): ReachedFiles {
  const { tool, call, values } = typed;
  const result: ReachedFiles = {};
  const guarded = call.protectedPaths.length > 0;
  const findSecret = (problem: FileProblem, real: readonly string[]) => {
    const secret = real.find(isSecret);
    if (secret === undefined) return;
    const name = basename(secret).slice(0, 100);
    result.ask ??= { code: "file", problem, ...(!hiddenOf([...tool.args.values()]) && { name }) };
  };
  for (const field of tool.args.values()) {
    if (field.type !== "path" && field.type !== "shell") continue;
    const argument = field.path;
    const use = tool.score > 0 ? "removes" : "reads";
    for (const value of values.get(field) ?? []) {
      if (value.kind === "unreadable" && guarded) result.unresolvedPath ??= argument;
      for (const access of accessesOf(value, use)) {
        const reaches = (path: string) =>
          reachesProtected(path, call.protectedPaths, access.use === "removes");
        if (access.real.some(reaches)) {
          if (access.use === "mentions") result.ask ??= { code: "file", problem: "may_be_own" };
          else result.block ??= { code: "protected_path", argument };
        }
        if (access.use === "lists") continue;
        findSecret("secret", [...access.real, ...nameOfLink(access.written, access.real)]);
        const named = access.written !== undefined && access.use !== "mentions";
        if (named && guarded && access.real.length === 0) {
          result.ask ??= { code: "file", problem: "unresolved" };
        }
      }
    }
  }
  for (const written of call.paths ? writtenPaths(tool, call.args) : []) {
    findSecret("secret", nameOfLink(written, call.paths?.get(written) ?? []));
  }
  for (const [key, real] of call.paths ?? []) {
    if (!isSearchKey(key)) continue;
    if (real.length === 0) result.ask ??= { code: "file", problem: "wide_search" };
    else findSecret("searched_secret", real);
  }
  return result;
}

/** A secret is often a link to a file of another name, as when `~/.kube` is kept among dotfiles. */
function nameOfLink(written: string | undefined, real: readonly string[]): string[] {
  if (written === undefined) return [];
  const name = normalize(written).replace(/^(?:(?:~|\.\.)[\\/])+|[\\/]$/g, "");
  return real.length === 0 || real.some((path) => path.endsWith(name)) ? [] : [name];
}

function accessesOf(value: Value, use: Use): readonly Access[] {
  if (value.kind === "command") return value.line.accesses;
  if (value.kind === "path") return [{ use, written: undefined, real: value.real }];
  if (value.kind !== "unreadable" || !isAbsolute(value.value)) return [];
  return [{ use, written: undefined, real: [resolve(value.value)] }];
}

/** A file that a line runs, or may use, has to pass an allow rule, and sets off no other. */
const uses: Record<"reads" | "writes", { always: Use[]; toAllow: Use[] }> = {
  reads: { always: ["reads", "runs"], toAllow: ["lists", "mentions"] },
  writes: { always: ["writes", "removes"], toAllow: ["runs", "mentions"] },
};

/** The values of the subjects `reads` and `writes`: what the call's shell arguments name. */
export function filesOf(typed: TypedCall, subject: "reads" | "writes", allowing: boolean): Value[] {
  const { always, toAllow } = uses[subject];
  const wanted = allowing ? [...always, ...toAllow] : always;
  return [...typed.tool.args.values()]
    .flatMap((field) => typed.values.get(field) ?? [])
    .flatMap((value): Value[] => {
      if (value.kind !== "command") return [];
      if (allowing && value.line.doubt) return [{ kind: "unreadable", value: value.value }];
      return value.line.accesses
        .filter(({ use, real }) => wanted.includes(use) && (real.length > 0 || use !== "mentions"))
        .map(({ real, written = "" }) =>
          real.length > 0 ? { kind: "path", real } : { kind: "unreadable", value: written },
        );
    });
}
