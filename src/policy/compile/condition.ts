import { isAbsolute, resolve } from "node:path";
import { RE2JS } from "re2js";
import { messageOf } from "../../fault.ts";
import { isJsonObject } from "../../json/value.ts";
import { readDomain, readMailboxes, readUrl } from "../address.ts";
import type { Verdict } from "../decision.ts";
import { type FieldType, fieldTypes } from "../field.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import type { Condition, Scalar, Subject, Test } from "../rule.ts";
import { readCommandPattern } from "../shell/commands.ts";
import { sets } from "../shell/programs/program.ts";
import { normalForm } from "../target.ts";

const comparable = fieldTypes.filter((type) => type !== "object");
const ordered: FieldType[] = ["number", "money", "list"];

/** The types that each test applies to. */
const testTypes: Record<Test["test"], readonly FieldType[]> = {
  equals: comparable,
  in: comparable,
  notIn: comparable,
  min: ordered,
  max: ordered,
  above: ordered,
  below: ordered,
  maxCount: fieldTypes,
  has: comparable,
  present: fieldTypes,
  matches: ["string", "list", "email", "url", "path", "shell"],
  domains: ["email", "url"],
  under: ["path"],
  commands: ["shell"],
};

const testNames = Object.keys(testTypes) as Test["test"][];

function applies(test: Test["test"], subject: Subject): boolean {
  if ((test === "maxCount" || test === "has") && !subject.many) return false;
  // These hold for an absent value, so the model could escape them by stating an opinion.
  if ((test === "present" || test === "notIn") && subject.origin === "model") return false;
  return testTypes[test].includes(subject.type);
}

/**
 * The tests on one subject. `currencies` are those that a limit on money may be meant in; unless
 * there is exactly one, the tests must name theirs.
 */
export function compileConditions(
  entry: Entry,
  subject: Subject,
  verdict: Verdict,
  currencies: readonly string[],
): Condition[] {
  const usable = testNames.filter((test) => applies(test, subject));
  const useOne = `Use one of: ${usable.join(", ")}.`;
  if (!isJsonObject(entry.value)) {
    const test = Array.isArray(entry.value) ? "in" : "equals";
    const fix = `Write { ${test}: ${JSON.stringify(entry.value ?? "VALUE")} }.`;
    entry.expected("a map of tests", fix);
    return [];
  }
  const spelt = entry.only(subject.type === "money" ? [...testNames, "currency"] : testNames);
  const written = Object.keys(entry.value).flatMap((key) => testNames.filter((t) => t === key));
  if (spelt && written.length === 0) entry.fail(`${entry.label} has no test.`, useOne);

  let currency: string | undefined;
  if (subject.type === "money" && written.some((t) => t !== "present" && t !== "maxCount")) {
    currency = readCurrency(entry, currencies);
    if (currency === undefined) return [];
  }
  return written.flatMap((name) => {
    const operand = entry.get(name);
    if (!usable.includes(name)) {
      operand.failKey(`"${name}" does not apply to ${subject.name} (${subject.type}).`, useOne);
      return [];
    }
    const test = readTest(name, operand, { subject, verdict, currency });
    return test
      ? [{ ...test, subject, currency, text: describe(test, operand, subject, currency) }]
      : [];
  });
}

function readCurrency(entry: Entry, currencies: readonly string[]): string | undefined {
  if (entry.get("currency").given) return entry.get("currency").currency();
  if (currencies.length === 1) return currencies[0];
  return entry.failKey("The currency of this limit is unclear.", "Add currency: USD beside it.");
}

interface Context {
  subject: Subject;
  verdict: Verdict;
  currency: string | undefined;
}

function readTest(test: Test["test"], entry: Entry, context: Context): Test | undefined {
  switch (test) {
    case "equals":
    case "has": {
      const operand = readOperand(entry, context);
      return operand === undefined ? undefined : { test, operands: [operand] };
    }
    case "in":
    case "notIn":
      return { test, operands: readEach(entry, (item) => readOperand(item, context)) };
    case "min":
    case "max":
    case "above":
    case "below":
      return { test, operand: readNumber(entry, context) ?? 0 };
    case "maxCount":
      return { test, operand: entry.integer(1) ?? 0 };
    case "present":
      return { test, operand: entry.boolean() ?? true };
    case "matches":
      return readPattern(entry, context.verdict);
    case "domains":
      return { test, operands: readEach(entry, readDomainPattern) };
    case "under":
      return { test, operands: readEach(entry, readRoot) };
    case "commands":
      return { test, operands: readEach(entry, readCommandEntry) };
  }
}

function readEach<T>(entry: Entry, read: (item: Entry) => T | undefined): T[] {
  if (entry.items().length === 0)
    entry.fail(`${entry.label} is empty.`, "List at least one value.");
  if (typeof entry.value === "string" && entry.value.includes(",")) {
    entry.fail(`${entry.label} is one text with a comma in it.`, "Write a list: [first, second].");
    return [];
  }
  return entry.items().flatMap((item) => read(item) ?? []);
}

function readNumber(entry: Entry, { subject, currency }: Context): number | undefined {
  if (currency !== undefined) return entry.money(currency);
  const number = entry.number();
  if (subject.kind !== "confidence" || number === undefined) return number;
  return number >= 0 && number <= 1 ? number : entry.expected("from 0 to 1", "Write 0.6 for 60%.");
}

function readOperand(entry: Entry, context: Context): Scalar | undefined {
  const operand = readTyped(entry, context);
  if (operand === undefined || context.subject.kind !== "target") return operand;
  return normalForm(String(operand));
}

function readTyped(entry: Entry, context: Context): Scalar | undefined {
  const { value } = entry;
  const text = typeof value === "string" ? value : undefined;
  switch (context.subject.type) {
    case "number":
    case "money":
      return readNumber(entry, context);
    case "boolean":
      return entry.boolean();
    case "list":
      return typeof value === "object" ? entry.expected("one value", "Use in for several.") : value;
    case "email": {
      const [mailbox, another] = readMailboxes(text ?? "") ?? [];
      if (mailbox && !another) return mailbox.address;
      return entry.expected("one email address", "Write a whole address, or use domains.");
    }
    case "url":
      return (
        readUrl(text ?? "")?.href ?? entry.expected("a URL", "Write a whole URL, or use domains.")
      );
    case "path":
      return readRoot(entry);
    default:
      return text ?? entry.text();
  }
}

function readPattern(entry: Entry, verdict: Verdict): Test | undefined {
  const operand = typeof entry.value === "string" ? entry.value : entry.text();
  if (operand === undefined) return undefined;
  try {
    // A newline must not hide the rest of a value from an ask or block rule.
    const pattern = RE2JS.compile(operand, verdict === "allow" ? 0 : RE2JS.DOTALL);
    return { test: "matches", operand, pattern };
  } catch (error) {
    return entry.fail(`${messageOf(error)}.`, "Use RE2 syntax: no lookaround or backreference.");
  }
}

function readDomainPattern(entry: Entry): string | undefined {
  const text = entry.text();
  if (text === undefined) return undefined;
  const wildcard = text.startsWith("*.") ? "*." : "";
  const domain = readDomain(text.slice(wildcard.length).replace(/\.$/, ""));
  if (domain !== undefined) return wildcard + domain;
  return entry.expected("a domain", 'Write acme.example, or "*.acme.example" for its subdomains.');
}

function readRoot(entry: Entry): string | undefined {
  const text = entry.text();
  if (text === undefined) return undefined;
  if (text.includes("*")) return entry.expected("a path without *", "Name the folder itself.");
  return isAbsolute(text) ? resolve(text) : entry.expected("an absolute path", "Start it with /.");
}

function readCommandEntry(entry: Entry) {
  const text = entry.text();
  if (text === undefined) return undefined;
  const names = sets.map((name) => `$${name}`);
  if (text.startsWith("$") && !names.includes(text)) {
    return entry.fail(`There is no built-in set "${text}".`, suggest(text, names));
  }
  return (
    readCommandPattern(text) ??
    entry.expected(
      "one simple command",
      'Write plain words, and * only as a last word: "git log *".',
    )
  );
}

function describe(test: Test, entry: Entry, subject: Subject, currency: string | undefined) {
  // When one of these matches, its operand is the value itself.
  const revealing = ["equals", "in", "has", "matches"].includes(test.test);
  const hidden =
    subject.hidden === "secret" ? test.test !== "present" : subject.hidden && revealing;
  const values = entry.items().map(({ value }) => String(value).trim());
  const shown = values.length > 8 ? [...values.slice(0, 8), "…"] : values;
  const operand = Array.isArray(entry.value) ? `[${shown.join(", ")}]` : shown.join();
  const unit =
    currency && test.test !== "present" && test.test !== "maxCount" ? ` ${currency}` : "";
  return `${subject.name} ${test.test} ${hidden ? "…" : operand}${unit}`;
}
