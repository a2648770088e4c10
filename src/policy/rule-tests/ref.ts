import { isJsonObject } from "../../json/value.ts";
import { isMany, typeOf } from "../argument-types/index.ts";
import { OUTSIDE, type Value } from "../argument-types/type.ts";
import type { TypedCall } from "../decide/read-call.ts";
import { toMajor } from "../money.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import type { OnSubject, Scalar, Subject } from "../rule.ts";
import { normalForm } from "../target.ts";
import { isWithin } from "./order.ts";
import { alsoAmong, otherThan } from "./samples.ts";
import { type Answer, type RuleTest, type TestPlace, unbounded } from "./test.ts";

const relations = ["equals", "in", "notIn", "min", "max", "above", "below"] as const;

/** A test whose operand is `{ ref: NAME }`: another value of the call, which the model cannot set. */
export interface Ref {
  test: "ref";
  relation: (typeof relations)[number];
  /** `facts.NAME`, `user.id` or `tenant`. */
  operand: string;
}

export function isRef(entry: Entry): boolean {
  return isJsonObject(entry.value) && entry.get("ref").given;
}

/** Text such as `facts.owner` or `${user.id}` would be compared letter for letter. */
export function lookalikeIn(entry: Entry): string | undefined {
  const reference = /^[$@{\s]*(?:ref:\s*)?((?:facts|args)\.[\w.[\]-]+|user\.id)[}\s]*$/;
  if (!relations.some((name) => name === entry.path.at(-1)) || isRef(entry)) return undefined;
  return entry
    .items()
    .map(({ value }) => (isJsonObject(value) ? (value.ref ?? Object.keys(value)) : value))
    .map((text) => reference.exec(String(text))?.[1])
    .find(Boolean);
}

/** From a value that only just passes, the step to the other value, and to the nearest that fails. */
const edges: Partial<Record<Ref["relation"], { other: number; past: number }>> = {
  max: { other: 0, past: 1 },
  below: { other: 1, past: 1 },
  min: { other: 0, past: -1 },
  above: { other: -1, past: -1 },
};

/** What values are compared as. */
function kindOf({ type }: Pick<Subject, "type">): string {
  return ["number", "money", "boolean", "object", "list"].includes(type) ? type : "text";
}

function read(entry: Entry, { subject, tool }: TestPlace): Ref | undefined {
  const relation = relations.find((name) => name === entry.path.at(-1));
  if (!relation) return entry.fail(`${entry.label} takes no ref.`, suggest("", relations));
  if (!ref.appliesTo(subject)) {
    return entry.fail(
      `${subject.name} cannot be compared with a ref.`,
      "Test an argument or a fact.",
    );
  }
  const operand = entry.only(["ref"]) ? entry.get("ref").text() : undefined;
  if (operand === undefined) return undefined;
  const names = [...[...tool.facts.keys()].map((path) => `facts.${path}`), "user.id", "tenant"];
  if (!names.includes(operand)) {
    const fix = suggest(operand, names, "Declare it under facts.");
    return entry
      .get("ref")
      .fail(`"${operand}" is not a fact of this tool, user.id or tenant.`, fix);
  }
  const field = tool.facts.get(operand.replace(/^facts\./, ""));
  const fact = operand.startsWith("facts.") ? field : undefined;
  if (fact && isMany(fact) && fact.type !== "email" && relation !== "in" && relation !== "notIn") {
    return entry.fail(`${operand} can have several values.`, "Use in or notIn.");
  }
  const kinds = [kindOf(subject), fact ? kindOf(fact) : "text"];
  const amounts = subject.kind === "field" ? [subject.reference] : tool.amount;
  // A bare number is an amount only where there is one way to read it.
  const isPlainAmount =
    kinds.join() === "money,number" &&
    amounts.every(({ field }) => typeof field.currency === "string" && field.unit === "major");
  const isList = kinds.includes("list") && !kinds.includes("money");
  if (kinds[0] !== kinds[1] && !isPlainAmount && !isList) {
    const message = `${subject.name} (${subject.type}) cannot be compared with ${operand}.`;
    return entry.fail(message, `Name a fact of type ${subject.type}.`);
  }
  return { test: "ref", relation, operand };
}

function othersOf({ operand }: Ref, { tool, call, values }: TypedCall): readonly Value[] {
  if (operand === "tenant") return [{ kind: "scalar", value: call.tenant }];
  if (operand === "user.id") return call.user ? [{ kind: "scalar", value: call.user }] : [];
  const field = tool.facts.get(operand.slice("facts.".length));
  return (field && values.get(field)) ?? [];
}

function scalarOf(value: Value): Scalar | undefined {
  if (value.kind === "money") return Number(toMajor(value.money));
  if (value.kind === "path") return value.real.length === 1 ? value.real[0] : undefined;
  return value.kind === "unreadable" || !("value" in value) ? undefined : value.value;
}

function relate(condition: Ref & OnSubject, value: Value, other: Value): Answer {
  const [own, theirs] = [scalarOf(value), scalarOf(other)];
  if (own === undefined || theirs === undefined || theirs === "") return undefined;
  const bothMoney = value.kind === "money" && other.kind === "money";
  if (bothMoney && value.money.currency !== other.money.currency) return undefined;
  const { relation: test, operand, subject } = condition;
  if (test !== "equals" && test !== "in" && test !== "notIn") {
    if (typeof own !== "number" || typeof theirs !== "number") return undefined;
    return isWithin(own, { test, operand: theirs });
  }
  if (own === theirs) return true;
  if (normalForm(String(own)) !== normalForm(String(theirs))) return false;
  // People, addresses and targets have a normal form. A tool may or may not tell other values apart.
  const isAddress = [value, other].some((each) => each.kind === "address" && !each.link);
  return operand === "user.id" || subject.kind === "target" || isAddress || undefined;
}

export const ref: RuleTest<Ref> = {
  appliesTo: (subject) =>
    ["field", "amount", "target", "recipients"].includes(subject.kind) &&
    typeOf(subject).compares.length > 0,
  read,
  revealing: false,
  shown: ({ operand }) => [operand],
  needsCall: true,
  answer(condition, value, allowing, typed) {
    const { relation } = condition;
    if (value.kind === "absent") return relation === "notIn" && !allowing;
    const others = typed ? othersOf(condition, typed) : [];
    const isList = relation === "in" || relation === "notIn";
    if (!typed || (others.length !== 1 && !(isList && condition.operand.startsWith("facts.")))) {
      return undefined;
    }
    const answers = others.map((other) => relate(condition, value, other));
    const among = answers.includes(true) || (answers.includes(undefined) ? undefined : false);
    return relation === "notIn" && among !== undefined ? !among : among;
  },
  // Each value meets each of the fact's, so two long lists would stall the gate.
  answerAll: (condition, values, allowing, typed) =>
    typed && values.length * othersOf(condition, typed).length > 100_000 ? !allowing : undefined,
  follows: (known, { test, relation, operand }) =>
    known.test === test && known.relation === relation && known.operand === operand,
  // The fact may be anything.
  most: unbounded,
  reach: () => undefined,
  inside: ({ operand, relation }, current) =>
    // A user or a tenant cannot have just any name.
    relation === "notIn" || operand.startsWith("facts.")
      ? [[current]]
      : [[operand === "tenant" ? "default" : `user@${OUTSIDE}`]],
  outside(condition, current) {
    const { relation, subject } = condition;
    const edge = edges[relation];
    if (edge) return [[Number(current) + edge.past]];
    return alsoAmong([otherThan(current, subject)], subject, current);
  },
  setting({ relation, operand: ref, subject }, current) {
    if (relation === "notIn") return { ref, value: otherThan(current, subject) };
    const edge = edges[relation];
    return { ref, value: edge ? Number(current) + edge.other : current };
  },
};
