import type { FuncKeywordDefinition } from "ajv";
import { RE2JS } from "re2js";
import { canonical } from "../../json/canonical.ts";
import type { Json } from "../../json/value.ts";

/** Compares the numbers as they are written. In binary, 19.99 is no multiple of 0.01. */
export const exactMultipleOf: FuncKeywordDefinition = {
  keyword: "multipleOf",
  type: "number",
  schemaType: "number",
  errors: false,
  error: { message: ({ schema }) => `must be multiple of ${schema}` },
  compile(step: number) {
    if (!(step > 0)) throw new Error("multipleOf must be more than 0");
    const unit = decimalOf(step);
    return (data: number) => {
      const value = decimalOf(data);
      const scale = 10n ** BigInt(Math.abs(value.exponent - unit.exponent));
      return value.exponent >= unit.exponent
        ? (value.digits * scale) % unit.digits === 0n
        : value.digits % (unit.digits * scale) === 0n;
    };
  },
};

function decimalOf(value: number): { digits: bigint; exponent: number } {
  const [mantissa = "", power] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(`${whole}${fraction}`), exponent: Number(power) - fraction.length };
}

/** Ajv's own compares each item with every other. */
export const linearUniqueItems: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  schemaType: "boolean",
  errors: false,
  error: { message: "must NOT have duplicate items" },
  compile: (isWanted: boolean) => (items: Json[]) =>
    !isWanted || new Set(items.map(canonical)).size === items.length,
};

/** The patterns of one schema. They run in linear time, unless they need to backtrack. */
export function patternEngine() {
  const linear = new Map<string, RE2JS>();
  let backtracks = false;
  let size = 0;

  function compiled(pattern: string): RE2JS {
    const program = linear.get(pattern) ?? RE2JS.compile(RE2JS.translateRegExp(pattern));
    linear.set(pattern, program);
    return program;
  }

  function regExp(pattern: string, flags: string) {
    try {
      size += compiled(pattern).programSize();
      return { test: (text: string) => compiled(pattern).test(text), toString: () => pattern };
    } catch {
      backtracks = true;
      return native(pattern, flags);
    }
  }

  return {
    regExp: Object.assign(regExp, { code: "regExp" }),
    /** Whether any has lookaround or a backreference. */
    backtracks: () => backtracks,
    /** The most steps that the linear ones take for a character. */
    size: () => size,
    /** A match that was broken off may have left its program's caches half written. */
    reset: () => linear.clear(),
  };
}

/** Other languages allow escapes such as `\_`, which JavaScript takes only outside Unicode mode. */
function native(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch (error) {
    // Outside that mode, these would silently stand for plain letters.
    if (/\\[pPAZz]|\\u\{/.test(pattern)) throw error;
    return new RegExp(pattern);
  }
}
