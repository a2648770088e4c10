import type { JSONRPCErrorResponse } from "@modelcontextprotocol/server";
import { hasCode } from "../../client/retry.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import { numberProblem } from "../../json/number.ts";
import { parseJsonWithin, REQUEST_LIMITS } from "../../json/parse.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import { losesDigits, readNumbers, withMarks } from "./numbers.ts";

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[\w.:-]{1,128}")\s*`;
const PLAIN_FIELDS = String.raw`(?:"\w+"\s*:\s*"[\w./]*"\s*,\s*)*`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*${PLAIN_FIELDS}${ID},`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}\}\s*$`);

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Reads a client's message as strictly as the gate reads a request. Undefined if it is blank. */
export function readMessage(bytes: Uint8Array): Json | undefined {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new AskfirstError("invalid_json", "The message is not UTF-8.");
  }
  if (text.trim() === "") return undefined;
  const plain = parseJsonWithin(text, { ...REQUEST_LIMITS, exactIntegers: false });
  const marked = withMarks(text);
  if (marked === text) return plain;
  const message: Json = JSON.parse(marked);
  for (const each of [message].flat()) {
    const params = childOf(each, "params");
    if (childOf(each, "method") !== "tools/call" || !isJsonObject(params)) continue;
    if (params.arguments !== undefined) params.arguments = readNumbers(params.arguments, judgeable);
  }
  return message;
}

/** The gate reads a tool's arguments as doubles, so it cannot judge a number that one would change. */
function judgeable(written: string): number {
  const value = Number(written);
  const problem =
    numberProblem(written) ??
    (losesDigits(written) && Math.abs(value) <= Number.MAX_SAFE_INTEGER
      ? `the number ${written.slice(0, 40)} cannot be held exactly; send it as a string`
      : undefined);
  if (problem) throw new AskfirstError("invalid_json", `Invalid JSON: ${problem}.`);
  return value;
}

export function tooLarge(): AskfirstError {
  const limit = MAX_REQUEST_BYTES / 1024 / 1024;
  return new AskfirstError("too_large", `The message is larger than the limit of ${limit} MiB.`);
}

/** The answer to a message that was refused. With its id, the client need not wait to time out. */
export function refusalOf(error: unknown, message?: Buffer): JSONRPCErrorResponse {
  const head = message?.subarray(0, 512).toString() ?? "";
  const tail = message?.subarray(-512).toString() ?? "";
  const written = (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1];
  const id = written?.startsWith('"') ? written.slice(1, -1) : Number(written);
  const code = hasCode(error, "invalid_json") ? PARSE_ERROR : INVALID_REQUEST;
  return {
    jsonrpc: "2.0",
    ...(written !== undefined && { id }),
    error: { code, message: `Not run. ${messageOf(error)}` },
  };
}
