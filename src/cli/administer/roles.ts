import type { Policy } from "../../policy/policy.ts";

/** Every role to which the policy can route one of this tenant's asks. */
export function approverRoles(policy: Policy, tenant: string): string[] {
  const roles = [...policy.tools.values()]
    .flatMap((tool) => [
      tool.tenantRouting.get(tenant) ?? tool.routing,
      ...tool.rules.map((rule) => rule.routing),
    ])
    .flatMap(({ approvers, escalate }) => [approvers ?? [], escalate?.to ?? []].flat());
  if (policy.administration) roles.push(policy.administration.approvers);
  return [...new Set(roles)].sort();
}
