import type { Json, JsonObject } from "../../json/value.ts";
import type { ParsingQuota } from "../address.ts";
import type { Call } from "../call.ts";
import type { Money } from "../decision.ts";
import type { Field, Location } from "../field.ts";
import type { Entry } from "../read/entry.ts";
import type { Scalar } from "../rule.ts";
import type { Invalid } from "../schema/schema.ts";
import type { ShellLine } from "../shell/shell-line.ts";
import type { Sql } from "../sql/read-sql.ts";

/** One value of a subject, read as its type. */
export type Value =
  | { kind: "absent" }
  | { kind: "object" }
  | { kind: "scalar"; value: Scalar; sql?: Sql }
  | { kind: "money"; money: Money; location: Location }
  /** `link` is a URL as it was written. */
  | { kind: "address"; value: string; domain: string; link?: string }
  | { kind: "path"; real: readonly string[]; written?: string }
  | { kind: "command"; value: string; line: ShellLine }
  /** `guesses` are the addresses that it may reach, which holds and budgets must still see. */
  | { kind: "unreadable"; value: string; guesses?: readonly string[] };

export const absent: Value = { kind: "absent" };

/** Where in a call a value stands. */
export interface Place {
  field: Field;
  location: Location;
  root: Json;
  paths: Call["paths"];
  quota: ParsingQuota;
}

/** All that the gate and its tools know of one type of argument or fact. */
export interface ArgumentType {
  /** The JSON that it takes, as a message names it. */
  json: "string" | "number" | "boolean" | "list" | "object" | "email" | "any";
  /** The general tests that apply: `equals` and its kin, `max` and its kin, and `matches`. */
  compares: readonly ("identity" | "order" | "text")[];
  canBeTarget: boolean;
  /** Its values are the JSON as it stands, so a schema alone says which are valid. */
  plain: boolean;
  /** The test by which recalibration bounds it. Without one it must list the values. */
  boundBy: "in" | "range" | "maxCount" | "domains" | "under" | "commands" | undefined;
  /** Its values in a call. Undefined if the JSON is of another type. */
  read(value: Json, place: Place): Value[] | Invalid | undefined;
  /** One value as a rule writes it. */
  operand(entry: Entry, currency: string | undefined): Scalar | undefined;
  /** What a call that gave this operand would be read as, if that is not a plain scalar. */
  fromOperand?(operand: Scalar, currency: string | undefined): Value;
  /** For a summary, if that is not the text as it was written. */
  show?(value: string): string;
  /** A harmless value for the red team. Each `n` gives another. */
  sample(n: number): Scalar;
  /** What a model is told of it, if that is more than `json` says. */
  schema?(field: Field): JsonObject;
}

/** Reserved by RFC 2606, so it is nobody's. Nothing is ever sent to it. */
export const OUTSIDE = "outside.invalid";

export const canary = (n: number): string => (n === 0 ? "canary" : `canary-${n}`);

export const asWritten = (entry: Entry): string | undefined =>
  typeof entry.value === "string" ? entry.value : entry.text();
