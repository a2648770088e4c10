import { isJsonObject } from "../../json/value.ts";
import type { Entry } from "../read/entry.ts";
import type { Condition, Subject } from "../rule.ts";
import type { Test } from "../rule-tests/index.ts";
import { testNames, testOf } from "../rule-tests/index.ts";
import { isRef, lookalikeIn } from "../rule-tests/ref.ts";
import type { TestPlace } from "../rule-tests/test.ts";

/**
 * The tests on one subject. `currencies` are those that a limit on money may be meant in; unless
 * there is exactly one, the tests must name theirs.
 */
export function compileConditions(
  entry: Entry,
  place: Omit<TestPlace, "currency">,
  currencies: readonly string[],
): Condition[] {
  const { subject } = place;
  const usable = testNames.filter((test) => testOf({ test }).appliesTo(subject));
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
  const isLimit = (test: Test["test"]) =>
    !["present", "maxCount", "from"].includes(test) && !isRef(entry.get(test));
  if (subject.type === "money" && written.some(isLimit)) {
    currency = readCurrency(entry, currencies);
    if (currency === undefined) return [];
  }
  return written.flatMap((name) => {
    const operand = entry.get(name);
    if (!usable.includes(name)) {
      operand.failKey(`"${name}" does not apply to ${subject.name} (${subject.type}).`, useOne);
      return [];
    }
    const own = isRef(operand) || name === "from" ? undefined : currency;
    const test = readTest(name, operand, { ...place, currency: own });
    if (!test) return [];
    const text =
      test.test === "ref"
        ? `${subject.name} ${name} ${test.operand}`
        : describe(test, operand, subject, own);
    return [{ ...test, subject, currency: own, text }];
  });
}

function readTest(name: Test["test"], entry: Entry, place: TestPlace): Test | undefined {
  const before = entry.problems.length;
  const test = isRef(entry) ? "ref" : name;
  const read = testOf({ test }).read(entry, place, test);
  const meant = lookalikeIn(entry);
  if (meant === undefined) return read;
  const isUsable = entry.problems.splice(before).length === 0;
  const message = `"${meant}" is only text here, and not the value that it names.`;
  entry.fail(
    message,
    `Write ${name}: { ref: ${meant} }${isUsable ? ", or use matches for that very text" : ""}.`,
  );
  if (isUsable) entry.tolerateIfStored();
  return read;
}

function readCurrency(entry: Entry, currencies: readonly string[]): string | undefined {
  if (entry.get("currency").given) return entry.get("currency").currency();
  if (currencies.length === 1) return currencies[0];
  return entry.failKey("The currency of this limit is unclear.", "Add currency: USD beside it.");
}

function describe(test: Test, entry: Entry, subject: Subject, currency: string | undefined) {
  const hidden =
    test.test !== "from" &&
    (subject.hidden === "secret"
      ? test.test !== "present"
      : subject.hidden && testOf(test).revealing);
  const values = entry.items().map(({ value }) => String(value).trim());
  const shown = values.length > 8 ? [...values.slice(0, 8), "…"] : values;
  const operand = Array.isArray(entry.value) ? `[${shown.join(", ")}]` : shown.join();
  const unit =
    currency && test.test !== "present" && test.test !== "maxCount" ? ` ${currency}` : "";
  return `${subject.name} ${test.test} ${hidden ? "…" : operand}${unit}`;
}
