import type { Field } from "../field.ts";
import { email } from "./email.ts";
import { any, boolean, list, number, object, string } from "./json.ts";
import { money } from "./money.ts";
import { path } from "./path.ts";
import { shell } from "./shell.ts";
import { sql } from "./sql.ts";
import type { ArgumentType } from "./type.ts";
import { url } from "./url.ts";

export const fieldTypes = [
  "string",
  "number",
  "boolean",
  "list",
  "object",
  "money",
  "email",
  "url",
  "path",
  "shell",
  "sql",
  "any",
] as const;

export type FieldType = (typeof fieldTypes)[number];

const types = { string, number, boolean, list, object, money, email, url, path, shell, sql, any };

export function typeOf({ type }: { type: FieldType }): ArgumentType {
  return types[type];
}

/** Whether one call can give the field several values. */
export function isMany(field: Field): boolean {
  const { json } = typeOf(field);
  return json === "list" || json === "email" || field.steps.includes(null);
}
