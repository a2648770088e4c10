import type { Action } from "../../actions/action.ts";
import type { GroupCell } from "../../actions/group-view.ts";
import type { Json } from "../../json/value.ts";
import { formatMoney } from "../../messages/format.ts";
import { childOf, type Fields, pathText } from "../../policy/field.ts";
import type { Locale } from "../../policy/locale.ts";
import type { Tool } from "../../policy/policy.ts";
import { words } from "../../words/index.ts";
import { partsOf, type Surroundings } from "../console/parts.ts";
import { readingsOf, warningOf } from "./readings.ts";

const MOST_CELLS = 20;
const LONGEST_NAME = 80;
const LONGEST_TEXT = 500;
const MOST_LINES = 8;

/** All that an action's own page shows of the call, as text, and whether any of it had to be cut. */
export function cellsOf(
  action: Action,
  tool: Tool | undefined,
  around: Surroundings,
  locale: Locale,
): { cells: GroupCell[]; shortened: boolean; warnings: string[] } {
  const say = words[locale].groups.columns;
  const all: GroupCell[] = [];
  const warnings: string[] = [];
  const add = (of: GroupCell["of"], name: string, value: Json | undefined) => {
    if (value === undefined) return;
    all.push({ of, name: of === "claim" ? say.unverified(name) : name, text: textOf(value) });
  };
  const addParts = (of: GroupCell["of"], fields: Fields | undefined, root: Json) => {
    for (const part of partsOf(fields, root, around)) {
      const { location, money } = part;
      const path = pathText(location) || "JSON";
      const value = location.reduce<Json | undefined>(childOf, root);
      const sum = money?.minor === undefined ? undefined : { ...money, minor: money.minor };
      const name = of === "args" ? path : say.fact(path);
      const isDeclared = part.optional !== undefined;
      add(of, name, sum ? formatMoney(sum, locale) : unmistakable(value, isDeclared));
      for (const [column, text] of readingsOf(part, name, value, locale)) {
        add(of === "claim" ? of : "gate", column, text);
      }
      const warning = warningOf(part, value, locale);
      if (warning) warnings.push(`${cut(name, LONGEST_NAME)}: ${warning}.`);
    }
  };

  addParts("args", tool?.args, action.args);
  const isShown = (text: string) => all.some((cell) => cell.text === text);
  const amount = action.amount && formatMoney(action.amount, locale);
  if (amount && !isShown(amount)) add("gate", say.amount, amount);
  if (!action.recipients.every(isShown)) add("gate", say.recipients, action.recipients.join(", "));
  const hosts = action.attested ? "gate" : "claim";
  if (action.facts) addParts(hosts, tool?.facts, action.facts);
  add(hosts, say.user, action.user);
  add("claim", say.rationale, action.rationale || undefined);
  add("claim", say.evidence, action.evidence);

  const cells = all
    .slice(0, MOST_CELLS)
    .map(({ of, name, text }) => ({ of, name: cut(name, LONGEST_NAME), text: cut(text) }));
  const shortened = all.some(
    ({ name, text }, at) => name !== cells[at]?.name || text !== cells[at]?.text,
  );
  return { cells, shortened, warnings };
}

/** Quotes text that could pass for another value. Where the type is declared, only null could stand. */
function unmistakable(value: Json | undefined, isDeclared: boolean): Json | undefined {
  const other = isDeclared ? /^(null$|".*"$)/s : /^((null|true|false|-?\d[\d.e+-]*)$|["[{])/;
  return typeof value === "string" && other.test(value) ? JSON.stringify(value) : value;
}

/** Space at either end would not be seen without quotes. */
function textOf(value: Json): string {
  const isBare = typeof value === "string" && value !== "" && value === value.trim();
  return isBare ? value : JSON.stringify(value);
}

function cut(text: string, longest = LONGEST_TEXT): string {
  const start = text.slice(0, longest).split("\n", MOST_LINES).join("\n");
  return start === text ? text : `${start.toWellFormed()}…`;
}
