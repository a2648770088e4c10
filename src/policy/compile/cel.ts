import { type CelInput, celEnv, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { messageOf } from "../../fault.ts";
import type { Json } from "../../json/value.ts";
import { hiddenOf } from "../field.ts";
import type { Signature } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import { LONGEST_CHECK_MS, sizeOf, withinTime } from "../time-limit.ts";
import { fieldsBehind } from "./signature.ts";

export type Bindings = Record<string, CelInput>;

const variables = [
  "args",
  "facts",
  "amount",
  "currency",
  "recipients",
  "target",
  "user",
  "agent",
  "tenant",
  "confidence",
  "irreversible",
] as const;

export type Variable = (typeof variables)[number];

export interface Expression {
  source: string;
  /** For people: the source, unless it reads a secret or personal value that it could give away. */
  text: string;
  variables: readonly Variable[];
  /** Undefined if it fails, takes too long, or gives anything but true or false. */
  run(bindings: Bindings): boolean | undefined;
}

type Node = ReturnType<typeof parse>["expr"];

const env = celEnv({ funcs: strings });

const typeNames = "bool bytes double int list map null_type string type uint".split(" ");

/** An expression that cannot take more steps than this on its input needs no time limit. */
const QUICK_STEPS = 5000;

/** Compiles a `cel:` condition, refusing names that would fail on every call. */
export function compileExpression(entry: Entry, tool: Signature): Expression | undefined {
  const source = entry.text();
  if (source === undefined) return undefined;
  try {
    const parsed = parse(source);
    const used = new Set<Variable>();
    const read = new Set<string>();
    const check = { entry, tool, used, read, loops: 0 };
    checkNames(parsed.expr, typeNames, check);
    const hidden = [...read].filter((name) => hiddenOf(fieldsBehind(name, tool)));
    const text = hidden.length > 0 ? `an expression on ${hidden.join(" and ")}` : source;
    const evaluate = plan(env, parsed);
    const quickSize = QUICK_STEPS ** (1 / Math.max(1, check.loops));
    const run = (bindings: Bindings) => {
      const isQuick = sizeOf(bindings, quickSize) < quickSize;
      const work = () => evaluate(bindings);
      const result = isQuick ? work() : withinTime(LONGEST_CHECK_MS, work)?.value;
      return typeof result === "boolean" ? result : undefined;
    };
    return { source, text, variables: [...used], run };
  } catch (error) {
    return entry.fail(
      `This is not valid CEL: ${messageOf(error).replace("<input>:", "at ")}.`,
      "Use ==, &&, || and quoted text, as in: args.table == 'users'",
    );
  }
}

/** Objects become Maps, because CEL takes a plain object with a `$typeName` for a message. */
export function toCel(value: Json): CelInput {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(toCel);
  const map = new Map<string, CelInput>();
  for (const key of Object.keys(value)) map.set(key, toCel(value[key] ?? null));
  return map;
}

interface Check {
  entry: Entry;
  tool: Signature;
  used: Set<Variable>;
  /** What it reads, as narrowly as the source says: `args.table`, or all of `args`. */
  read: Set<string>;
  /** How many comprehensions it has, each of which may multiply the work by the size of a list. */
  loops: number;
}

function checkNames(node: Node | undefined, locals: readonly string[], check: Check): void {
  const kind = node?.exprKind;
  const visit = (child: Node | undefined) => checkNames(child, locals, check);
  const globalName = (child: Node | undefined) =>
    child?.exprKind.case === "identExpr" && !locals.includes(child.exprKind.value.name)
      ? child.exprKind.value.name
      : undefined;
  switch (kind?.case) {
    case "identExpr":
      if (locals.includes(kind.value.name)) break;
      checkVariable(kind.value.name, check);
      check.read.add(kind.value.name);
      break;
    case "selectExpr": {
      const variable = globalName(kind.value.operand);
      if (variable === undefined) visit(kind.value.operand);
      else {
        checkVariable(variable, check);
        checkMember(variable, kind.value.field, check);
        check.read.add(`${variable}.${kind.value.field}`);
      }
      break;
    }
    case "callExpr": {
      const { function: name, target, args } = kind.value;
      const key = args[1]?.exprKind.case === "constExpr" && args[1].exprKind.value.constantKind;
      if (name === "_[_]" && key && key.case === "stringValue") {
        checkMember(globalName(args[0]), key.value, check);
      }
      if (/^[a-z]/i.test(name) && !env.funcs.find(name)) {
        const known = [...env.funcs].map((func) => func.name).filter((n) => /^[a-z]/i.test(n));
        check.entry.fail(`CEL has no function "${name}".`, suggest(name, new Set(known)));
      }
      for (const child of [target, ...args]) visit(child);
      break;
    }
    case "listExpr":
      kind.value.elements.forEach(visit);
      break;
    case "structExpr":
      for (const { keyKind, value } of kind.value.entries) {
        if (keyKind.case === "mapKey") visit(keyKind.value);
        visit(value);
      }
      break;
    case "comprehensionExpr": {
      const { iterRange, iterVar, iterVar2, accuVar, loopStep } = kind.value;
      check.loops++;
      visit(iterRange);
      checkNames(loopStep, [...locals, iterVar, iterVar2, accuVar], check);
      break;
    }
  }
}

function checkVariable(name: string, { entry, tool, used }: Check): void {
  const variable = variables.find((known) => known === name);
  const lacking =
    ((name === "amount" || name === "currency") && tool.amount.length === 0) ||
    (name === "target" && !tool.target) ||
    (name === "recipients" && ![...tool.args.values()].some(({ type }) => type === "email"));
  if (!variable) entry.fail(`CEL has no variable "${name}".`, suggest(name, variables));
  else if (lacking) entry.fail(`This tool has no ${name}.`, "Declare it, or test an argument.");
  else used.add(variable);
}

function checkMember(variable: string | undefined, member: string, { entry, tool }: Check): void {
  let known: string[];
  if (variable === "user") known = ["id", "roles"];
  else if (variable === "facts") known = [...tool.facts.values()].map((f) => String(f.steps[0]));
  else if (variable === "args")
    known = [...(tool.argumentNames ?? []), ...(tool.schema?.names ?? [])];
  else return;
  if (known.includes(member)) return;
  entry.fail(
    `This tool does not declare ${variable}.${member}.`,
    suggest(member, known, `Declare it under ${variable}.`),
  );
}
