import { OTHER_TOOLS, schemaDigestOf, type ToolView } from "../operations/tool-view.ts";
import { treatmentOf } from "../policy/decide/treatment.ts";
import { observesUndeclared } from "../policy/observe/scope.ts";
import { namesOfType, type Policy } from "../policy/policy.ts";

/** Every tool that the policy declares. Any other is blocked, asks under `unlisted`, or is observed. */
export function toolViews(policy: Policy, tenant: string): ToolView[] {
  const declared = [...policy.tools.values()].map(
    (tool): ToolView => ({
      name: tool.name,
      pattern: tool.pattern,
      seenDigest: tool.seen && schemaDigestOf(tool.seen),
      treatment: treatmentOf(tool, tenant),
      paths: namesOfType(tool, "path"),
      commands: unlessEmpty(namesOfType(tool, "shell")),
      secretFiles: unlessEmpty(policy.secretFiles),
      sensitive: [...tool.args.values(), ...tool.facts.values()].some(
        ({ secret, personal }) => secret || personal,
      ),
      vouches: tool.returns.vouches.size > 0 || undefined,
      schemaDigest: tool.schema && schemaDigestOf(tool.schema.json),
    }),
  );
  if (!observesUndeclared(policy) || declared.some(({ name }) => name === OTHER_TOOLS))
    return declared;
  return [...declared, { name: OTHER_TOOLS, treatment: "observed", paths: [], sensitive: true }];
}

function unlessEmpty(names: readonly string[]): string[] | undefined {
  return names.length > 0 ? [...names] : undefined;
}
