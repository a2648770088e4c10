import { compileTool } from "../compile/tool.ts";
import type { Policy, Tool } from "../policy.ts";
import { Entry } from "../read/entry.ts";
import { isResourceRead, RESOURCE_READ } from "./name.ts";

/** Who decides on a read if the policy names nobody for it. */
const LAST_RESORT = "admin";
const READING_NAME = /(?:^|__)(?:read|get|fetch|view)(?![a-z])/;

const standIns = new WeakMap<Policy, Tool | undefined>();

/** The tool that decides calls of this name. A read of a resource has one in every policy. */
export function toolNamed(policy: Policy, name: string): Tool | undefined {
  if (!isResourceRead(name)) return policy.tools.get(name);
  const tool = [...policy.tools.values()].find((each) => each.name === name) ?? standInOf(policy);
  if (!tool) return undefined;
  const shared = readToolsOf(policy)
    .filter((each) => isOfSameServer(each, name))
    .flatMap(({ budgets }) => budgets.filter(({ currency, per }) => !currency && per !== "target"));
  return { ...tool, name, budgets: [...new Set([...tool.budgets, ...shared])] };
}

/** The tools, and the patterns as written, that may give what a resource gives. */
export function readToolsOf({ tools }: Policy): Tool[] {
  return [...tools.values()].map((tool) => tool.written ?? tool).filter(isReadTool);
}

function isReadTool({ name, class: toolClass, score }: Tool): boolean {
  if (isResourceRead(name)) return false;
  return toolClass === "read" || (score === 0 && toolClass !== "draft") || READING_NAME.test(name);
}

export function isOfSameServer(tool: Tool, read: string): boolean {
  return tool.name.startsWith(read.slice(0, -RESOURCE_READ.length));
}

function standInOf(policy: Policy): Tool | undefined {
  if (!standIns.has(policy)) {
    const { classes, unlisted } = policy;
    const approvers =
      classes.get("read")?.routing.approvers ?? unlisted?.routing.approvers ?? LAST_RESORT;
    const entry = new Entry({ class: "read", approvers, target: "uri" });
    standIns.set(policy, compileTool(RESOURCE_READ, entry, undefined, policy));
  }
  return standIns.get(policy);
}
