import { randomUUID } from "node:crypto";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";

// JSON.parse background 1234567890123456789 and turns 1.0 into 1. Inside the proxy, such a number is a
// string that starts with this mark, which no client or server can know.
const MARK = `number-${randomUUID()}:`;

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?`;
const IS_NUMBER = new RegExp(`^${NUMBER}$`);
const ON_TARGET = new RegExp(`"${MARK}(${NUMBER})"`, "g");

type Path = (string | number)[];

/** The protocol's own numbers, which the SDK checks and would refuse as strings. */
const OF_PROTOCOL =
  /^(?:code|ttl|ttlMs|pollInterval|progress|progressToken|total|size|priority|\w+Priority|temperature|maxTokens)$/;
/** Below these, names mean what a server or a client likes. */
const FREE_FORM = [
  "structuredContent",
  "data",
  "_meta",
  "arguments",
  "inputSchema",
  "outputSchema",
];

function isOfProtocol(written: string, path: Path): boolean {
  const names = path.filter((step) => typeof step === "string");
  const name = names.at(-1) ?? "";
  // An id may be a string, so a long one keeps its mark.
  if (names.length === 1 || name === "requestId") return !losesDigits(written);
  if (names.some((step) => FREE_FORM.includes(step))) return false;
  return OF_PROTOCOL.test(name) || names.includes("requestedSchema");
}

/** A JSON-RPC message's text, with a mark on each number that would not be written again as it is. */
export function withMarks(text: string): string {
  const marked = markAll(text);
  if (marked === text) return text;
  try {
    JSON.parse(text);
    const read = (written: string, path: Path) =>
      isOfProtocol(written, path) ? Number(written) : MARK + written;
    return JSON.stringify(readNumbers(JSON.parse(marked), read));
  } catch {
    // Whoever reads it next reports the fault.
    return text;
  }
}

function markAll(text: string): string {
  const token = new RegExp(`"|${NUMBER}`, "g");
  let marked = "";
  let from = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const [written] = found;
    if (written === '"') token.lastIndex = endOfString(text, found.index);
    else if (String(Number(written)) !== written || Math.abs(Number(written)) >= 2 ** 53) {
      marked += `${text.slice(from, found.index)}"${MARK}${written}"`;
      from = token.lastIndex;
    }
  }
  return marked + text.slice(from);
}

function endOfString(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
  return text.length;
}

/** Text on its way out, with each marked number as it was first written. */
export function withoutMarks(text: string): string {
  return text.includes(MARK) ? text.replace(ON_TARGET, "$1").replaceAll(MARK, "") : text;
}

function writtenIn(value: unknown): string | undefined {
  return typeof value === "string" && value.startsWith(MARK) ? value.slice(MARK.length) : undefined;
}

/** A copy in which `read` has replaced each marked number. */
export function readNumbers<Value>(
  value: Value,
  read: (written: string, path: Path) => Json = Number,
  path: Path = [],
): Value {
  const written = writtenIn(value);
  if (written !== undefined) return read(written, path) as Value;
  if (typeof value !== "object" || value === null) return value;
  const inner = (member: unknown, step: string | number) =>
    readNumbers(member, read, [...path, step]);
  if (Array.isArray(value)) return value.map(inner) as Value;
  return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, inner(v, k)])) as Value;
}

/** A double has at most 17 digits, and whole numbers are exact only up to 2^53. */
export function losesDigits(written: string): boolean {
  const digits = /[1-9](?:\d*[1-9])?/.exec(written.replace(/[eE].*|\./g, ""))?.[0] ?? "";
  const value = Math.abs(Number(written));
  return digits.length > 17 || value > Number.MAX_SAFE_INTEGER || (value === 0 && digits !== "");
}

/** For code that reads a result: a number, or its digits as a string if a number would lose some. */
export function numberOrDigits(written: string): Json {
  return losesDigits(written) ? written : Number(written);
}

/** A result as plain JSON for the gate to keep, with a list of how its numbers were written. */
export function toStored(result: JsonObject): JsonObject {
  const numbers: Json[] = [];
  const plain = readNumbers(result, (written, path) => {
    numbers.push({ path, written });
    return numberOrDigits(written);
  });
  const { askfirst: _, ...meta } = isJsonObject(plain._meta) ? plain._meta : {};
  if (numbers.length === 0) return plain._meta === undefined ? plain : { ...plain, _meta: meta };
  return { ...plain, _meta: { ...meta, askfirst: { numbers } } };
}

export function fromStored(stored: JsonObject): JsonObject {
  const numbers = childOf(childOf(stored._meta, "askfirst"), "numbers");
  if (!Array.isArray(numbers)) return stored;
  const result = structuredClone(stored);
  const step = (at: Json | undefined, name: Json): Json | undefined =>
    Object.getOwnPropertyDescriptor(Object(at), String(name))?.value;
  for (const entry of numbers) {
    const [path, written] = [childOf(entry, "path"), String(childOf(entry, "written"))];
    if (!Array.isArray(path) || !IS_NUMBER.test(written)) continue;
    const [holder, name] = [path.slice(0, -1).reduce(step, result), String(path.at(-1))];
    // A value that the gate has masked as a secret stays masked.
    if (step(holder, name) === (numberOrDigits(written) || 0)) {
      Reflect.set(Object(holder), name, MARK + written);
    }
  }
  return result;
}
