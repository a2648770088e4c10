import { schemaDigestOf, type ToolView } from "../client/tool-view.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import { treatmentOf } from "../policy/treatment.ts";

/** Every tool that the policy declares. One that is not here is blocked. */
export function toolViews(policy: Policy, tenant: string): ToolView[] {
  return [...policy.tools.values()].map((tool) => ({
    name: tool.name,
    treatment: treatmentOf(tool, tenant),
    paths: [...pathsOf(tool, "args"), ...pathsOf(tool, "facts")],
    sensitive: [...tool.args.values(), ...tool.facts.values()].some(
      ({ secret, personal }) => secret || personal,
    ),
    schemaDigest: tool.schema && schemaDigestOf(tool.schema.json),
  }));
}

function pathsOf(tool: Tool, source: "args" | "facts"): string[] {
  const fields = [...tool[source].values()];
  return fields.filter(({ type }) => type === "path").map(({ path }) => `${source}.${path}`);
}
