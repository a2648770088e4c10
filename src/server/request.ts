import { AskfirstError, type FaultCode } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { MAX_REQUEST_BYTES } from "../json/limits.ts";
import { parseJson } from "../json/parse.ts";
import type { Json } from "../json/value.ts";
import type { Actor } from "../people/actor.ts";
import type { RequestContext } from "./context.ts";

/** Without a credential, the only JSON that is read holds a token. */
const MAX_SIGN_IN_BYTES = 16 * 1024;

/** No body is refused for want of room while it is this small, as Slack's and a sign-in's are. */
const SMALL_BYTES = 256 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/**
 * Turns a request into the actor behind it, or throws `unauthorized`. Open streams and long polls
 * call it again, so it must not use a credential up.
 */
export type Identify = (c: RequestContext, core: Core) => Promise<Actor>;

export const identifyByBearer: Identify = async (c, core) => {
  const secret = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  if (secret === undefined) {
    const how = "Send an API key or a personal token in the header Authorization: Bearer KEY.";
    throw new AskfirstError("unauthorized", how);
  }
  return core.authenticate(secret, "http");
};

/** The body as strict JSON, whatever its declared type. No body at all counts as `{}`. */
export async function readJson(
  c: RequestContext,
  most = c.get("actor") ? MAX_REQUEST_BYTES : MAX_SIGN_IN_BYTES,
): Promise<Json> {
  const bytes = await readBytes(c, most);
  return bytes.length === 0 ? {} : parseJson(decode(bytes, "invalid_json", "The body"));
}

/** The body as it was sent, once it is the sender's turn to have it worked on. */
export async function readBytes(c: RequestContext, most = MAX_REQUEST_BYTES): Promise<Uint8Array> {
  const length = c.req.header("content-length");
  if (Number(length) > most) throw tooLarge(most);
  let bytes: Uint8Array;
  try {
    // Node's parser holds a body to its declared length, and this way needs no web stream.
    // A stranger's is counted as it comes, so that a mere promise of one takes nobody's room.
    if (length !== undefined && c.get("actor")) bytes = new Uint8Array(await c.req.arrayBuffer());
    else bytes = await readChunks(c, most);
  } catch (cause) {
    if (cause instanceof AskfirstError) throw cause;
    throw new AskfirstError("invalid_request", "The body broke off before its end.", { cause });
  }
  await c.var.turn();
  return bytes;
}

async function readChunks(c: RequestContext, most: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would close the connection before the refusal is sent.
  for await (const chunk of c.req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > most) throw tooLarge(most);
    if (size > SMALL_BYTES) c.var.holdBytes(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function idempotencyKey(c: RequestContext): string {
  const header = c.req.header("idempotency-key");
  if (!header) {
    const how = "Send an Idempotency-Key header: new for each call, the same when you retry it.";
    throw new AskfirstError("invalid_request", how);
  }
  return decode(Buffer.from(header, "latin1"), "invalid_request", "The Idempotency-Key");
}

/** A listing's query in the API's own types. What does not fit is passed on, to be refused. */
export function listQuery(c: RequestContext): Record<string, unknown> {
  const entries = Object.entries(c.req.queries()).flatMap(([name, values]): [string, unknown][] => {
    const [value = ""] = values;
    if (name === "tools" || values.length > 1) return [[name, values]];
    if (value === "" && (name === "state" || name === "cursor")) return [];
    return [[name, name === "limit" && /^\d+$/.test(value) ? Number(value) : value]];
  });
  return Object.fromEntries(entries);
}

function decode(bytes: Uint8Array, code: FaultCode, subject: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new AskfirstError(code, `${subject} is not valid UTF-8.`);
  }
}

function tooLarge(most: number): AskfirstError {
  const limit = most < 1024 * 1024 ? `${most / 1024} KiB` : `${most / 1024 / 1024} MiB`;
  return new AskfirstError("too_large", `The request is larger than the limit of ${limit}.`);
}
