import * as files from "./files/load-policy.ts";
import { compiled, type Policy } from "./gate/public-policy.ts";
import type { PolicyDocument } from "./policy/read/document.ts";
import * as prompt from "./tuning/prompt.ts";

export type { ChainFailure, ChainReport, TenantReport } from "./audit/verify.ts";
export { NoEffectError } from "./client/outcome.ts";
// Both kinds of gate give the same client, so its types can be named from either import.
export type * from "./client/vocabulary.ts";
export { AskfirstError } from "./fault.ts";
export type { ApplyOptions } from "./gate/activate.ts";
export type { Audit } from "./gate/audit.ts";
export type { Gate, InTenant } from "./gate/gate.ts";
export { type GateOptions, openGate } from "./gate/open.ts";
export type { EraseInput, Erasure } from "./gate/privacy/erase.ts";
export type { EvidenceInput } from "./gate/privacy/evidence.ts";
export type { Expired } from "./gate/privacy/retention.ts";
export type { RuleDocument, ToolDocument } from "./policy/read/document.ts";
export { PolicyError, type Problem } from "./policy/read/problem.ts";
export type { PromptOptions } from "./tuning/prompt.ts";
export type { Policy, PolicyDocument };

/**
 * Reads and checks a YAML or JSON policy. Relative `schemas` and `under` roots start at its folder.
 * Rejects with a `PolicyError` that gives the file, line and column of every mistake.
 *
 * @example const policy = await loadPolicy("askfirst.yaml");
 */
export function loadPolicy(path: string): Promise<Policy> {
  return files.loadPolicy(path);
}

/**
 * Checks a policy written in code. Relative `schemas` and `under` roots start at the working
 * directory. Throws a `PolicyError` that lists every mistake.
 *
 * @example const policy = definePolicy({ version: 1, tools: { search: { class: "read" } } });
 */
export function definePolicy(document: PolicyDocument): Policy {
  return files.definePolicy(document);
}

/**
 * Instructions for an agent's system prompt: which tools need a person, and how to take a refusal.
 * They help the model; the gate relies on none of it.
 *
 * @example const system = `${persona}\n\n${promptFor(await loadPolicy("askfirst.yaml"))}`;
 */
export function promptFor(policy: Policy, options?: prompt.PromptOptions): string {
  return prompt.promptFor(compiled(policy), options);
}
