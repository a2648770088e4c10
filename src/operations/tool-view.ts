import { createHash } from "node:crypto";
import { canonical } from "../json/canonical.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { Treatment } from "../policy/decide/treatment.ts";
import { find, parseSteps } from "../policy/field.ts";
import { fits } from "../policy/patterns/pattern.ts";

/** Names the view that stands for every undeclared tool, while those are observed. */
export const OTHER_TOOLS = "*";

/** What a tool's host needs to know of the policy. It holds no limit and no rule. */
export interface ToolView {
  name: string;
  /** Set if a pattern covers it. A view whose name is that pattern stands for tools not seen. */
  pattern?: string | undefined;
  /** Under a pattern: the digest of its schema and description, as they were seen. */
  seenDigest?: string | undefined;
  treatment: Treatment;
  /** The arguments and facts of type `path`, such as `args.files[].path` or `facts.root`. */
  paths: string[];
  /** Those of type `shell`, if there are any. */
  commands?: string[] | undefined;
  /** The policy's own `secretFiles`, if it has any, for the side that looks through folders. */
  secretFiles?: string[] | undefined;
  /** Whether an argument or a fact is marked secret or personal. */
  sensitive: boolean;
  /** Set if the policy vouches for values in its result. */
  vouches?: true | undefined;
  /** The digest of the schema that the policy holds for it, if it holds one. */
  schemaDigest?: string | undefined;
}

/** A tool's own view, or else that of the most specific pattern, which the gate lists first. */
export function viewOf(views: readonly ToolView[], tool: string): ToolView | undefined {
  const own = views.find(({ name }) => name === tool);
  const view = own ?? views.find(({ name, pattern }) => name === pattern && fits(name, tool));
  return view && { ...view, name: tool };
}

/** Base64url SHA-256 of the schema's RFC 8785 form. */
export function schemaDigestOf(schema: JsonObject): string {
  return createHash("sha256").update(canonical(schema)).digest("base64url");
}

/** A call's path values as written, for the side that has the files to resolve. */
export function pathsWrittenIn(tool: ToolView, call: { args: Json; facts?: Json }): string[] {
  const root = { args: call.args, facts: call.facts ?? {} };
  const values = tool.paths
    .flatMap((path) => find(root, parseSteps(path) ?? []))
    .map(({ value }) => value);
  return [...new Set(values.filter((value) => typeof value === "string"))];
}
