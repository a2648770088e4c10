import { isJsonObject, type Json } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN_TEXT = /^[!-~](?:[\t -~]*[!-~])?$/;
const ENCODED = /^=\?base64\?.*\?=$/;

/**
 * From 2026-07-28, an argument whose schema has `x-mcp-header` is repeated in a header, and a server
 * refuses a call where the two differ. So they are made from the arguments that were judged.
 */
export function paramHeaders(schema: Json | undefined, args: Json): Record<string, string> {
  const properties = childOf(schema, "properties");
  const headers: Record<string, string> = {};
  for (const [key, property] of Object.entries(isJsonObject(properties) ? properties : {})) {
    const [name, value] = [childOf(property, "x-mcp-header"), childOf(args, key) ?? null];
    if (isJsonObject(value)) Object.assign(headers, paramHeaders(property, value));
    if (typeof value === "object" || typeof name !== "string" || !HEADER_NAME.test(name)) continue;
    const text = String(value);
    const isPlain = PLAIN_TEXT.test(text) && !ENCODED.test(text);
    headers[`Mcp-Param-${name}`] = isPlain
      ? text
      : `=?base64?${Buffer.from(text).toString("base64")}?=`;
  }
  return headers;
}
