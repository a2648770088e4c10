import type { FieldType } from "../argument-types/index.ts";
import type { builtInClasses } from "../compile/classes.ts";
import type { Mode, Risk } from "../decision.ts";
import type { Locale } from "../locale.ts";
import type { Budget } from "../policy.ts";
import type { Scalar } from "../rule.ts";

/** A policy as it is written, in YAML, JSON or code. */
export interface PolicyDocument {
  version: 1;
  /** Calls that would ask or be blocked run anyway, and are recorded. A class or tool can differ. */
  observe?: boolean;
  /** A tool list in OpenAI, Anthropic or MCP form, or the files that hold one. */
  schemas?: string | readonly (string | object)[] | { tools: readonly object[] };
  classes?: { [Name in ClassName]?: ClassDocument & { localPrompt?: boolean } };
  tenants?: Record<string, TenantDocument>;
  budgets?: Record<string, BudgetDocument>;
  retention?: RetentionDocument;
  appeals?: AppealsDocument;
  /** A looser policy, a new role or a powerful key waits for this many people of this role. */
  administration?: { approvers: string; quorum?: number; timeout?: Duration };
  /** More secret files, as lines of a `.gitignore`. One that starts with `!` is no secret. */
  secretFiles?: readonly string[];
  /** A tool or an argument that the policy does not list asks in this class, and does not block. */
  unlisted?: { class: ClassName } & RoutingDocument;
  tools: Record<string, ToolDocument>;
}

/** A built-in class, or one that `classes` defines. */
type ClassName = keyof typeof builtInClasses | (string & {});

/** Such as `30s`, `4h` or `3 days`. */
type Duration = `${number}${string}`;

interface RoutingDocument {
  /** The role that decides an ask. */
  approvers?: string;
  quorum?: number;
  /** An approval needs a fresh assertion by the approver's passkey. */
  passkey?: boolean;
  timeout?: Duration;
  claimWithin?: Duration;
  reportWithin?: Duration;
  holdFor?: Duration;
  escalate?: { after: Duration; to: string };
  mode?: Mode;
}

interface ClassDocument extends RoutingDocument {
  risk?: Partial<Risk>;
  /** Needed to score below the class. */
  reason?: string;
  budgets?: readonly string[];
  /** Its calls run even if they would ask or be blocked. `false` enforces it in an observing policy. */
  observe?: boolean;
  /** The most that one standing approval may grant. */
  standing?: false | { until: Duration; calls: number; amount?: number; currency?: string };
}

/** How long after a proposal its result, and all its contents, are kept. */
interface RetentionDocument {
  results?: Duration;
  contents?: Duration;
}

/** The role that answers an appeal of an automated decision, and how long it has. */
interface AppealsDocument {
  approvers: string;
  within: Duration;
}

interface TenantDocument {
  appeals?: Partial<AppealsDocument>;
  retention?: RetentionDocument;
  locale?: Locale;
  timeZone?: string;
  classes?: { [Name in ClassName]?: RoutingDocument };
  tools?: Record<string, RoutingDocument>;
}

type BudgetDocument = {
  per: Budget["per"];
  window: Duration;
  /** `block` makes it a cap. */
  exceeded?: "ask" | "block";
} & ({ calls: number; amount?: never } | { amount: number; currency: string; calls?: never });

export interface ToolDocument extends ClassDocument {
  class: ClassName;
  description?: string;
  decision?: "ask" | "block";
  /** YYYY-MM-DD. */
  reviewed?: string;
  audience?: string;
  schema?: object;
  args?: Record<string, FieldDocument>;
  facts?: Record<string, FieldDocument>;
  target?: string;
  amount?: string;
  summary?: string | Partial<Record<Locale, string>>;
  /** What its result is worth. */
  returns?: {
    /** No outsider can choose the values at these paths. Rules know them by the name. */
    vouches?: Record<string, string | readonly string[]>;
    /** No outsider can write anywhere in it. */
    trusted?: boolean;
    /** It is not for outsiders. */
    private?: boolean;
  };
  rules?: readonly RuleDocument[];
}

type PlainType = Exclude<FieldType, "money">;

type FieldDocument =
  | PlainType
  | ({ optional?: boolean; personal?: boolean; secret?: boolean } & (
      | { type: PlainType }
      | { type: "money"; currency: string | { from: string }; unit?: "major" | "minor" }
    ));

/** Another value of the call, which the model cannot set. */
type Ref = { ref: `facts.${string}` | "user.id" | "tenant" };

interface Tests {
  equals?: Scalar | Ref;
  in?: readonly Scalar[] | Ref;
  notIn?: readonly Scalar[] | Ref;
  min?: number | Ref;
  max?: number | Ref;
  above?: number | Ref;
  below?: number | Ref;
  /** The currency of the limits beside it. */
  currency?: string;
  maxCount?: number;
  has?: Scalar;
  present?: boolean;
  matches?: string;
  domains?: readonly string[];
  under?: readonly string[];
  commands?: readonly string[];
  statement?: readonly ("read" | "insert" | "update" | "delete" | "schema" | "other")[];
  tables?: readonly string[];
  missingWhere?: boolean;
  /** `user`, or names that tools vouch for. */
  from?: readonly string[];
}

type Conditions = {
  [Name in
    | "amount"
    | "recipients"
    | "target"
    | "links"
    | "run.untrusted"
    | "run.private"
    | "reads"
    | "writes"
    | "user.roles"
    | "agent"
    | "tenant"]?: Tests;
} & { [name: `args.${string}` | `facts.${string}`]: Tests | undefined };

interface TighteningConditions {
  confidence?: Pick<Tests, "min" | "max" | "above" | "below">;
  irreversible?: { equals: boolean };
  cel?: string;
}

export type RuleDocument = { name?: string; reason?: string } & (
  | ({
      if?: Conditions & { [Name in keyof TighteningConditions]?: never };
      then: "allow";
      budgets?: readonly string[];
      mode?: "approve" | "copilot";
    } & Pick<RoutingDocument, "claimWithin" | "reportWithin">)
  | ({ if?: Conditions & TighteningConditions; then: "ask" } & RoutingDocument)
  | { if?: Conditions & TighteningConditions; then: "block" }
);
