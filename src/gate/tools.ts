import { schemaDigestOf, type ToolView } from "../operations/tool-view.ts";
import { treatmentOf } from "../policy/decide/treatment.ts";
import { namesOfType, type Policy } from "../policy/policy.ts";

/** Every tool that the policy declares. One that is not here is blocked, or asks under `unlisted`. */
export function toolViews(policy: Policy, tenant: string): ToolView[] {
  return [...policy.tools.values()].map((tool) => ({
    name: tool.name,
    treatment: treatmentOf(tool, tenant),
    paths: namesOfType(tool, "path"),
    commands: unlessEmpty(namesOfType(tool, "shell")),
    secretFiles: unlessEmpty(policy.secretFiles),
    sensitive: [...tool.args.values(), ...tool.facts.values()].some(
      ({ secret, personal }) => secret || personal,
    ),
    vouches: tool.returns.vouches.size > 0 || undefined,
    schemaDigest: tool.schema && schemaDigestOf(tool.schema.json),
  }));
}

function unlessEmpty(names: readonly string[]): string[] | undefined {
  return names.length > 0 ? [...names] : undefined;
}
