import { quote } from "../../json/quote.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import { schemaDigestOf, type ToolView } from "../../operations/tool-view.ts";
import { compileHostSchema } from "../../policy/schema/schema.ts";
import { suggestArguments } from "../../tuning/draft/arguments.ts";
import { knownTools } from "../../tuning/draft/profiles/index.ts";
import type { FileMap } from "../file-map.ts";
import type { Tools } from "./catalog.ts";
import { ownNameOf } from "./upstream.ts";

const SEEN = "schemas";
const RESCORE = "Check its class, arguments and rules again.";

/** Where the server's tools have moved away from what the policy was written for. */
export function driftOf({ offered, views }: Tools, files: FileMap<JsonObject>): string[] {
  const last = files.get(SEEN);
  const seen = new Map(Object.entries(last ?? {}));
  const findings: string[] = [];
  const known = knownTools([...offered.values()].map(ownNameOf));
  for (const tool of offered.values()) {
    const { name, inputSchema } = tool;
    const view = views.get(name);
    if (!view) {
      findings.push(`${quote(name)} is not in the policy, so it is hidden. Give it a class.`);
    }
    if (!view || view.treatment === "blocked" || !isJsonObject(inputSchema)) continue;
    if (view.pattern && !view.seenDigest) {
      findings.push(
        `${quote(name)} fits ${quote(view.pattern)} but is new or has changed, so it asks. Run "askfirst policy review".`,
      );
      continue;
    }
    const digest = schemaDigestOf(inputSchema);
    if (view.schemaDigest !== undefined && view.schemaDigest !== digest) {
      findings.push(`The schema of ${quote(name)} differs from the policy's. ${RESCORE}`);
    } else if (view.schemaDigest === undefined && (seen.get(name) ?? digest) !== digest) {
      findings.push(`The schema of ${quote(name)} has changed. ${RESCORE}`);
    }
    seen.set(name, digest);
    for (const argument of untypedPaths(view, inputSchema)) {
      const profile = known.get(ownNameOf(tool));
      if (profile && profile.args?.[argument] !== "path") continue;
      findings.push(
        `${quote(argument)} of ${quote(name)} looks like a path. If it names a file here, give it the type path, or the gate's own files are not protected from it.`,
      );
    }
  }
  const now = Object.fromEntries(seen);
  if (JSON.stringify(now) !== JSON.stringify(last)) files.set(SEEN, now);
  return findings;
}

function untypedPaths(view: ToolView, schema: JsonObject): string[] {
  try {
    return suggestArguments(view.name, compileHostSchema(schema))
      .args.filter(({ type, path }) => type === "path" && !view.paths.includes(`args.${path}`))
      .map(({ path }) => path);
  } catch {
    // The gate blocks every call under a schema that it cannot compile, and says so.
    return [];
  }
}
