import type { Policy } from "../policy.ts";

/** What a policy observes, and so does not enforce. */
export interface Unenforced {
  /** Declared tools. */
  tools: string[];
  /** Every tool that the policy does not declare. */
  undeclared: boolean;
  /** No tool at all is enforced. */
  all: boolean;
}

export function observesUndeclared({ unlisted, observe }: Policy): boolean {
  return unlisted?.observe ?? observe;
}

export function observes(policy: Policy, tool: string): boolean {
  return policy.tools.get(tool)?.observe ?? observesUndeclared(policy);
}

/** Undefined if the policy enforces everything. */
export function unenforcedBy(policy: Policy): Unenforced | undefined {
  const tools = [...policy.tools.values()].flatMap(({ name, observe }) => (observe ? name : []));
  const undeclared = observesUndeclared(policy);
  if (tools.length === 0 && !undeclared) return undefined;
  return { tools, undeclared, all: undeclared && tools.length === policy.tools.size };
}
