import { AskfirstError, type FaultCode } from "../fault.ts";
import { MAX_REQUEST_BYTES } from "../json/limits.ts";
import { parseJson } from "../json/parse.ts";
import type { Json } from "../json/value.ts";
import type { RequestContext } from "./context.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The body as strict JSON, whatever its declared type. No body at all counts as `{}`. */
export async function readJson(c: RequestContext): Promise<Json> {
  const bytes = await readBytes(c);
  return bytes.length === 0 ? {} : parseJson(decode(bytes, "invalid_json", "The body"));
}

/** The body as it was sent, up to the limit of a request. */
export async function readBytes(c: RequestContext): Promise<Uint8Array> {
  const length = c.req.header("content-length");
  if (Number(length) > MAX_REQUEST_BYTES) throw tooLarge();
  try {
    // Node's parser holds a body to its declared length, and this way needs no web stream.
    if (length !== undefined) return new Uint8Array(await c.req.arrayBuffer());
    return await readChunks(c.req.raw.body);
  } catch (cause) {
    if (cause instanceof AskfirstError) throw cause;
    throw new AskfirstError("invalid_request", "The body broke off before its end.", { cause });
  }
}

async function readChunks(body: ReadableStream<Uint8Array> | null): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would close the connection before the refusal is sent.
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_REQUEST_BYTES) throw tooLarge();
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

function tooLarge(): AskfirstError {
  const limit = `${MAX_REQUEST_BYTES / 1024 / 1024} MiB`;
  return new AskfirstError("too_large", `The request is larger than the limit of ${limit}.`);
}
