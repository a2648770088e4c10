/// <reference lib="es2024.string" />
import { AskfirstError, messageOf } from "../fault.ts";
import { MAX_DEPTH, MAX_VALUES } from "./limits.ts";
import { numberProblem } from "./number.ts";
import { quote } from "./quote.ts";
import type { Json } from "./value.ts";

export interface JsonLimits {
  maxDepth: number;
  maxValues: number;
  /** False rounds a long integer to the nearest double, as RFC 8785 does. */
  exactIntegers: boolean;
}

export const REQUEST_LIMITS: JsonLimits = {
  maxDepth: MAX_DEPTH,
  maxValues: MAX_VALUES,
  exactIntegers: true,
};

/**
 * Reads JSON that every reader would understand alike (I-JSON, RFC 7493). Throws `too_deep` past
 * 64 levels, `too_large` past 50,000 values, and `invalid_json` for broken text, a duplicate key, a
 * lone surrogate or a number that a double cannot hold. The caller limits the size, before it has
 * the text in memory.
 */
export function parseJson(text: string): Json {
  return parseJsonWithin(text, REQUEST_LIMITS);
}

export function parseJsonWithin(text: string, limits: JsonLimits): Json {
  try {
    refuseAmbiguity(text, limits);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof AskfirstError) throw error;
    throw invalid(syntaxProblem(messageOf(error)));
  }
}

const NUMBER = /[-+.\deE]+/y;
/** None of these letters comes later in `true`, `false` or `null`. */
const VALUE_STARTS: ReadonlySet<string> = new Set("{[-0123456789tfn");

/** Looks only for what JSON.parse lets through; the grammar is left to JSON.parse. */
function refuseAmbiguity(text: string, { maxDepth, maxValues, exactIntegers }: JsonLimits): void {
  // One entry for each open container: the keys seen so far, or null for an array.
  const open: (Set<string> | null)[] = [];
  let keysAwaitingNext: Set<string> | null | undefined;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    const startsValue = char === '"' ? !keysAwaitingNext : VALUE_STARTS.has(char);
    if (startsValue && ++values > maxValues) throw tooManyValues(maxValues);
    if (char === '"') {
      const end = closingQuote(text, at);
      const string = readString(text, at, end);
      if (string === undefined) return;
      if (!string.isWellFormed()) throw invalid("a string holds a lone surrogate", at);
      if (keysAwaitingNext?.has(string)) throw invalid(`duplicate key ${quote(string)}`, at);
      keysAwaitingNext?.add(string);
      keysAwaitingNext = null;
      at = end;
    } else if (char === ",") {
      keysAwaitingNext = open[open.length - 1];
    } else if (char === "{" || char === "[") {
      keysAwaitingNext = char === "{" ? new Set() : null;
      if (open.push(keysAwaitingNext) > maxDepth) {
        throw new AskfirstError(
          "too_deep",
          `The JSON is nested deeper than the limit of ${maxDepth} levels, at position ${at}.`,
        );
      }
    } else if (char === "}" || char === "]") {
      open.pop();
    } else if (char === "-" || (char >= "0" && char <= "9")) {
      NUMBER.lastIndex = at;
      NUMBER.test(text);
      const problem = numberProblem(text.slice(at, NUMBER.lastIndex), exactIntegers);
      if (problem) throw invalid(problem, at);
      at = NUMBER.lastIndex - 1;
    }
  }
}

function closingQuote(text: string, opening: number): number {
  let end = opening;
  let backslashes: number;
  do {
    end = text.indexOf('"', end + 1);
    backslashes = 0;
    while (text.charAt(end - 1 - backslashes) === "\\") backslashes++;
  } while (backslashes % 2 === 1);
  return end;
}

/** Undefined for a broken string, which JSON.parse then reports at its place in the whole text. */
function readString(text: string, opening: number, closing: number): string | undefined {
  if (closing < 0) return undefined;
  const raw = text.slice(opening + 1, closing);
  if (!raw.includes("\\")) return raw;
  try {
    return JSON.parse(`"${raw}"`);
  } catch {
    return undefined;
  }
}

/** V8 quotes the text around some faults. That text may be a secret, and messages get logged. */
function syntaxProblem(message: string): string {
  if (!message.endsWith("is not valid JSON")) return message;
  const token = /^Unexpected token '(.)'/su.exec(message)?.[1];
  return token === undefined ? "it is not a JSON value" : `unexpected character ${quote(token)}`;
}

export function tooManyValues(limit: number): AskfirstError {
  const most = limit.toLocaleString("en");
  const message = `The JSON holds more than the limit of ${most} values. Send it in smaller parts.`;
  return new AskfirstError("too_large", message);
}

function invalid(problem: string, position?: number): AskfirstError {
  const place = position === undefined ? "" : ` at position ${position}`;
  return new AskfirstError("invalid_json", `Invalid JSON${place}: ${problem}.`);
}
