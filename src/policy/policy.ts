import type { JsonObject } from "../json/value.ts";
import type { Template } from "./compile/template.ts";
import type { Mode, Risk } from "./decision.ts";
import type { Field, Fields } from "./field.ts";
import type { Locale, Reader } from "./locale.ts";
import type { Returns } from "./origins/returns.ts";
import type { Administration } from "./read/administration.ts";
import type { AppealSettings } from "./read/appeals.ts";
import type { Problem } from "./read/problem.ts";
import type { Retention } from "./read/retention.ts";
import type { Rule } from "./rule.ts";
import type { Schema } from "./schema/schema.ts";
import type { SecretFiles } from "./secret-files.ts";
import type { Permit } from "./standing/permit.ts";

/** A checked policy. Everything in it can be inspected; nothing in it may be changed. */
export interface Policy {
  /** Hex SHA-256 of the canonical form of `document`. */
  hash: string;
  /** Self-contained: schemas are inlined and `under` roots are absolute. */
  document: JsonObject;
  /** Real paths of the policy and schema files. Empty for a policy written in code. */
  files: readonly string[];
  /** `get` also answers for a name that only a pattern fits. */
  tools: ReadonlyMap<string, Tool>;
  budgets: ReadonlyMap<string, Budget>;
  classes: ReadonlyMap<string, ToolClass>;
  tenants: ReadonlyMap<string, Tenant>;
  retention: Retention;
  appeals?: AppealSettings | undefined;
  /** With it, a change that loosens the gate waits for approval. */
  administration?: Administration | undefined;
  /** The policy's own patterns, and the test that they make with the built-in ones. */
  secretFiles: readonly string[];
  isSecret: SecretFiles;
  /** Stands in for a tool that is not listed. Its calls always ask. */
  unlisted?: Tool | undefined;
  /** Covers the tools that are not declared, and those whose entry and class say nothing. */
  observe: boolean;
  /** A tool says what it returns, or a rule asks where a value came from. */
  usesOrigins: boolean;
  warnings: readonly Problem[];
}

export interface Budget {
  name: string;
  /** Calls, or minor units of `currency`. */
  limit: number;
  /** Absent for a budget of calls. */
  currency?: string | undefined;
  per: "agent" | "user" | "run" | "target" | "tenant";
  window: number;
  cap: boolean;
}

/** The routing that one class, tenant, tool or rule sets. What it leaves out is inherited. */
export interface RoutingSettings {
  approvers?: string;
  quorum?: number;
  passkey?: boolean;
  timeout?: number;
  claimWithin?: number;
  reportWithin?: number;
  holdFor?: number;
  escalate?: { after: number; to: string };
  mode?: Mode;
}

export interface ToolClass {
  name: string;
  risk: Risk;
  routing: RoutingSettings;
  budgets: readonly Budget[];
  /** Its asks may be answered at a coding agent's own prompt, by nobody whom the gate verifies. */
  localPrompt?: boolean | undefined;
  observe?: boolean | undefined;
  standing?: Permit | undefined;
}

export interface Tenant {
  reader: Reader;
  retention: Retention;
  appeals?: AppealSettings | undefined;
  classes: ReadonlyMap<string, RoutingSettings>;
  tools: ReadonlyMap<string, RoutingSettings>;
}

/** An argument or a fact that a rule, the target, the amount or a summary names. */
export interface Reference {
  source: "args" | "facts";
  field: Field;
}

/** What a tool's calls are made of. */
export interface Signature {
  args: Fields;
  facts: Fields;
  schema?: Schema | undefined;
  /** The top-level arguments that `args` names. Absent if the tool has no `args`. */
  argumentNames?: ReadonlySet<string> | undefined;
  target?: Reference | undefined;
  /** The money values whose sum is `amount`. */
  amount: readonly Reference[];
}

export interface Tool extends Signature {
  name: string;
  /** The pattern that covers it, if it has no entry of its own. */
  pattern?: string | undefined;
  /** Under a pattern: its schema and description, as they were seen. */
  seen?: JsonObject | undefined;
  /** Only on a pattern's stand-in for the tools that were not seen: what the pattern itself says. */
  written?: Tool | undefined;
  /** It is such a stand-in, and asks where its pattern could allow. */
  unseen?: true | undefined;
  description?: string | undefined;
  class: string;
  risk: Risk;
  /** The highest of the three scores. */
  score: 0 | 1 | 2;
  /** Why it scores below its class, or why it has a `decision`. */
  reason?: string | undefined;
  decision?: "ask" | "block" | undefined;
  /** A call that would ask or be blocked runs anyway. Its own setting, its class's or the policy's. */
  observe: boolean;
  /** The date of the last look at its score, as YYYY-MM-DD. */
  reviewed?: string | undefined;
  /** The `aud` of its grants. */
  audience?: string | undefined;
  /** The class's and the tool's own, each once. */
  budgets: readonly Budget[];
  rules: readonly Rule[];
  returns: Returns;
  /** Its own or its class's. Without one, no approval of it can stand. */
  standing?: Permit | undefined;
  /** The class's settings under the tool's own. */
  routing: RoutingSettings;
  /** The same for each tenant that overrides some of it. */
  tenantRouting: ReadonlyMap<string, RoutingSettings>;
  summary: Partial<Record<Locale, Template>>;
}

export const defaultReader: Reader = { locale: "en", timeZone: "UTC" };

/** The tool's arguments and facts of one type, as `args.NAME` and `facts.NAME`. */
export function namesOfType(tool: Signature, wanted: Field["type"]): string[] {
  return (["args", "facts"] as const).flatMap((source) =>
    [...tool[source].values()]
      .filter(({ type }) => type === wanted)
      .map(({ path }) => `${source}.${path}`),
  );
}

export function readerOf(policy: Policy, tenant: string): Reader {
  return policy.tenants.get(tenant)?.reader ?? defaultReader;
}
