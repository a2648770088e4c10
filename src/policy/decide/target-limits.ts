import type { Value } from "../argument-types/type.ts";
import type { Invalid } from "../schema/schema.ts";
import { hasTooManyMarks, isPlain, MOST_MARKS, normalForm } from "../target.ts";
import type { TypedCall } from "./read-call.ts";

/** Room for any path, and for the longest URL that web servers commonly take. */
const LONGEST_TARGET = 8192;
/** A command line, or a list of addresses that cannot be read, is one target as a whole. */
const LONGEST_LINE = 131_072;
/** Of all the targets, or all the recipients, of one call. */
const MOST_CHARACTERS = 1_000_000;
/** The same for those that are not all ASCII, which take far longer to normalise. */
const MOST_TO_NORMALISE = 200_000;

/** Says which argument names more than the gate will normalise, hash and store, if any does. */
export function oversized({ tool, target, values }: TypedCall): Invalid | undefined {
  const named = tool.target?.field;
  const tooLong = named && firstPastLimit([[named.path, target]]);
  if (tooLong) return tooLong;
  const addresses: [string, readonly Value[]][] = [];
  for (const [{ type, path }, read] of values) if (type === "email") addresses.push([path, read]);
  return firstPastLimit(addresses);
}

function firstPastLimit(fields: readonly [string, readonly Value[]][]): Invalid | undefined {
  let total = 0;
  let normalised = 0;
  for (const [argument, values] of fields) {
    const past = (problem: string, limit: number) => ({ argument, problem, expected: `${limit}` });
    for (const value of values) {
      const isLine = value.kind === "command" || value.kind === "unreadable";
      const longest = isLine ? LONGEST_LINE : LONGEST_TARGET;
      for (const text of textsOf(value)) {
        if (text.length > longest) return past("too_long", longest);
        total += text.length;
        if (total > MOST_CHARACTERS) return past("too_long", MOST_CHARACTERS);
        if (isPlain(text)) continue;
        if (hasTooManyMarks(text)) return past("too_many_marks", MOST_MARKS);
        // One character can normalise to eighteen, or to none.
        normalised += Math.max(text.length, normalForm(text).length);
        if (normalised > MOST_TO_NORMALISE) return past("too_long", MOST_TO_NORMALISE);
      }
    }
  }
  return undefined;
}

function textsOf(value: Value): readonly string[] {
  if (value.kind === "path") return value.real;
  return "value" in value && typeof value.value === "string" ? [value.value] : [];
}
