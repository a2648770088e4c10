import { isJsonObject, type Json } from "../../json/value.ts";
import { childOf, type Location, pathText } from "../field.ts";
import { currencyCode, exponentOf, toMinor } from "../money.ts";
import { parseDuration } from "./duration.ts";
import type { Problem } from "./problem.ts";
import { suggest } from "./suggest.ts";

export const tolerated = new WeakSet<Problem>();

/**
 * One place in a policy document. Each reader gives undefined if the entry is absent or wrong, and
 * records what is wrong instead of throwing, so that one pass finds every mistake.
 */
export class Entry {
  readonly value: Json | undefined;
  readonly path: Location;
  readonly problems: Problem[];

  constructor(value: Json | undefined, path: Location = [], problems: Problem[] = []) {
    this.value = value;
    this.path = path;
    this.problems = problems;
  }

  get given(): boolean {
    return this.value !== undefined;
  }

  /** How a message names this entry: its key, with any list position. */
  get label(): string {
    const start = this.path.findLastIndex((step) => typeof step === "string");
    return start < 0 ? "The policy" : `"${pathText(this.path.slice(start))}"`;
  }

  get(key: string | number): Entry {
    return new Entry(childOf(this.value, key), [...this.path, key], this.problems);
  }

  fail(message: string, fix: string): undefined {
    this.problems.push({ severity: "error", path: this.path, message, fix });
  }

  failKey(message: string, fix: string): undefined {
    this.problems.push({ severity: "error", path: this.path, atKey: true, message, fix });
  }

  /** The last mistake was none in an earlier release, and a store may hold a policy that has it. */
  tolerateIfStored(): void {
    for (const problem of this.problems.slice(-1)) tolerated.add(problem);
  }

  warn(message: string, fix: string): void {
    this.problems.push({ severity: "warning", path: this.path, atKey: true, message, fix });
  }

  expected(what: string, fix: string): undefined {
    if (this.value === undefined) return undefined;
    return this.fail(`${this.label} must be ${what}, but it is ${describe(this.value)}.`, fix);
  }

  /** The named entries of a map. A heading with nothing under it has none. */
  entries(): [string, Entry][] {
    if (isJsonObject(this.value)) return Object.keys(this.value).map((key) => [key, this.get(key)]);
    if (this.value !== null) this.expected("a map", 'Write "key: value" pairs under it.');
    return [];
  }

  /** Refuses any other key, and says whether all is well, so that one slip is reported once. */
  only(known: readonly string[]): boolean {
    const before = this.problems.length;
    for (const [key, entry] of this.entries()) {
      if (!known.includes(key)) entry.failKey(`Unknown key "${key}".`, suggest(key, known));
    }
    return this.problems.length === before;
  }

  /** The elements of a list. One value alone is a list of one. */
  items(): Entry[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.get(index));
    return this.given ? [this] : [];
  }

  text(): string | undefined {
    if (typeof this.value === "string" && this.value.trim() !== "") return this.value.trim();
    const scalar = typeof this.value === "number" || typeof this.value === "boolean";
    return this.expected("text", scalar ? "Put it in quotes." : "Write one piece of text.");
  }

  oneOf<Name extends string>(names: readonly Name[]): Name | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return (
      names.find((name) => name.toLowerCase() === text.toLowerCase()) ??
      this.fail(`${this.label} cannot be "${text}".`, suggest(text, names))
    );
  }

  boolean(): boolean | undefined {
    const text = typeof this.value === "object" ? "" : String(this.value).toLowerCase();
    if (text === "true" || text === "false") return text === "true";
    return this.expected("true or false", "Write true or false.");
  }

  number(): number | undefined {
    if (typeof this.value === "number") return this.value;
    const text = typeof this.value === "string" ? this.value.trim() : "";
    if (/^-?\d{1,15}(?:\.\d+)?$/.test(text) && !/^-?[1-9]\d{0,2}\.\d{3}$/.test(text)) {
      return Number(text);
    }
    return this.expected("a number", "Write digits with no quotes, symbol or grouping: 1250.5");
  }

  integer(least: number, most = Number.MAX_SAFE_INTEGER): number | undefined {
    const number = this.number();
    if (number === undefined) return undefined;
    if (Number.isInteger(number) && number >= least && number <= most) return number;
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `${least} to ${most}`;
    return this.expected("a whole number in range", `Write a whole number, ${range}.`);
  }

  duration(): number | undefined {
    const ms = typeof this.value === "string" ? parseDuration(this.value) : undefined;
    return ms || this.expected("a duration above zero", "Write it like 30s, 15m, 4h, 3d or 2w.");
  }

  currency(): string | undefined {
    const code = typeof this.value === "string" ? currencyCode(this.value.trim()) : undefined;
    return code ?? this.expected("an ISO 4217 currency code", "Write a code such as USD or BRL.");
  }

  /** A limit written in major units, as minor units. */
  money(currency: string): number | undefined {
    const major = this.number();
    const minor = major === undefined ? undefined : toMinor(major, currency);
    if (typeof minor !== "string") return minor;
    return this.expected(
      `an amount of ${currency}`,
      `Write 0 or more, with at most ${exponentOf(currency)} decimal places and 15 digits.`,
    );
  }
}

function describe(value: Json): string {
  if (value === null || value === "") return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return JSON.stringify(typeof value === "string" ? value.slice(0, 60) : value);
}
