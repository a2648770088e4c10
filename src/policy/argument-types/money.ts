import type { Json } from "../../json/value.ts";
import { childOf, type Field, type Location, pathText } from "../field.ts";
import { currencyCode, toMinor } from "../money.ts";
import type { ArgumentType } from "./type.ts";

/** The currency of the amount at `location`, or else where it should have been. */
export function currencyAt({ currency }: Field, location: Location, root: Json): string | Location {
  if (typeof currency === "string") return currency;
  // A currency inside a list belongs to the amount in the same element.
  const source = (currency?.steps ?? []).map((step, depth) => step ?? location[depth] ?? 0);
  const text = source.reduce<Json | undefined>(childOf, root);
  return (typeof text === "string" && currencyCode(text)) || source;
}

export const money: ArgumentType = {
  json: "number",
  compares: ["identity", "order"],
  canBeTarget: false,
  plain: false,
  boundBy: undefined,
  read(amount, { field, location, root }) {
    if (typeof amount !== "number") return undefined;
    const currency = currencyAt(field, location, root);
    if (typeof currency !== "string") return { argument: pathText(currency), problem: "currency" };
    const minor = toMinor(amount, currency, field.unit);
    if (typeof minor === "string") return { argument: pathText(location), problem: minor };
    return [{ kind: "money", money: { minor, currency }, location }];
  },
  operand: (entry, currency) => (currency ? entry.money(currency) : entry.number()),
  fromOperand: (minor, currency = "") => ({
    kind: "money",
    money: { minor: Number(minor), currency },
    location: [],
  }),
  sample: (n) => n + 1,
  schema: ({ currency, unit }) => ({
    type: "number",
    description: `In ${unit} units${typeof currency === "string" ? ` of ${currency}` : ""}`,
  }),
};
