import type { JSONRPCErrorResponse } from "@modelcontextprotocol/server";
import { hasCode } from "../../client/retry.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import { parseJson } from "../../json/parse.ts";
import type { Json } from "../../json/value.ts";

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
  return text.trim() === "" ? undefined : parseJson(text);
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
