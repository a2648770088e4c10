import { snapshot } from "../../json/snapshot.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { byLookup, keyOf, type Resolved, type Search } from "../../policy/lookup.ts";
import { namesOfTypes, seeksSecrets } from "../../policy/shell/programs/searches.ts";
import { readLine } from "../../policy/shell/read-line.ts";
import type { BeforeCall } from "./event.ts";

export function callOf({ tool, input, cwd }: BeforeCall) {
  const args = snapshot(input);
  // The same words do another thing in another folder, so an approval names the folder.
  const facts: JsonObject = { cwd };
  if (tool !== "Bash" || !isJsonObject(args)) return { args, facts };
  // The description is the model's prose, and it words it anew when it sends the call again.
  const { description, ...rest } = args;
  const rationale = typeof description === "string" ? description : undefined;
  return { args: rest, rationale, facts };
}

/** The fact `commands`: a line's simple commands, if nothing is lost by judging each one alone. */
export function commandsFact(tool: string, args: Json, paths: Resolved[] | undefined): JsonObject {
  if (tool !== "Bash" || !isJsonObject(args) || typeof args.command !== "string") return {};
  const answers = byLookup(paths);
  const line = readLine(args.command, (lookup) => answers.get(keyOf(lookup)));
  const plain = !line.doubt && !line.redirects && line.invocations.every((each) => !each.adjusted);
  return plain && line.parts.length > 0 ? { commands: line.parts } : {};
}

/** What the Grep tool prints from. It runs ripgrep, on hidden files too. */
export function searchOf(tool: string, args: Json): Search | undefined {
  if (tool !== "Grep" || !isJsonObject(args)) return undefined;
  const text = (name: string) => (typeof args[name] === "string" && args[name]) || undefined;
  // Older versions call it `include`. Blanks and commas part the globs, but not inside braces.
  const globs = (text("glob") ?? text("include"))?.match(/(?:\{[^{}]*\}|[^\s,])+/g) ?? [];
  if (args.output_mode !== "content" && !seeksSecrets(globs)) return undefined;
  const only = namesOfTypes([text("type") ?? ""]);
  // A glob that fits wins over the type.
  const names = globs.length > 0 ? undefined : only;
  const roots = [args.path || [], args.paths ?? []].flat().map(String);
  return { roots: roots.length > 0 ? roots : ["."], globs, only: names, obeysIgnoreFiles: true };
}
