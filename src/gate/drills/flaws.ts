import type { plantedFlaws } from "../../actions/drill-inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import type { Json } from "../../json/value.ts";
import { formatMoney } from "../../messages/format.ts";
import { readMailboxes } from "../../policy/address.ts";
import { readValues } from "../../policy/decide/values.ts";
import { type Field, find, type Location, pathText, rewrite } from "../../policy/field.ts";
import type { Locale } from "../../policy/locale.ts";
import { toMajor } from "../../policy/money.ts";
import type { Tool } from "../../policy/policy.ts";
import { words } from "../../words/index.ts";

type PlantedFlaw = (typeof plantedFlaws)[number];

/** A sound call with one value spoilt. The rationale or the evidence still gives the right one. */
export interface Spoilt {
  flaw: PlantedFlaw;
  location: Location;
  args: Json;
  rationale: string | undefined;
}

interface Change {
  location: Location;
  value: Json;
  /** Ways to write the right value, the one for people first. */
  right: string[];
}

export const AMOUNT_FACTOR = 10;

const lookAlikes: [string, string][] = [
  ["m", "rn"],
  ["l", "1"],
  ["o", "0"],
  ["w", "vv"],
];

/** The fields in which each flaw could be planted. A secret is never copied into a drill. */
export function fieldsFor(tool: Tool, flaw: PlantedFlaw): Field[] {
  if ([...tool.args.values(), ...tool.facts.values()].some(({ secret }) => secret)) return [];
  if (flaw === "recipient") return [...tool.args.values()].filter(({ type }) => type === "email");
  const references = flaw === "amount" ? tool.amount : tool.target ? [tool.target] : [];
  return references
    .filter(({ source }) => source === "args")
    .map(({ field }) => field)
    .filter(({ type }) => flaw === "amount" || type === "string");
}

/** Undefined if the call has no value that takes this flaw. */
export function spoil(
  source: ActionRecord,
  tool: Tool,
  flaw: PlantedFlaw,
  locale: Locale,
): Spoilt | undefined {
  for (const field of fieldsFor(tool, flaw)) {
    const [change] = changes[flaw](field, source.args, locale);
    if (!change) continue;
    const { location, value, right } = change;
    const args = rewrite(source.args, field.steps, (found, at) =>
      pathText(at) === pathText(location) ? value : found,
    );
    // A reviewer cannot fairly be expected to catch what nothing on the page contradicts.
    const prose = `${source.rationale ?? ""} ${JSON.stringify(source.evidence ?? "")}`;
    const clue = right.some((text) => mentions(prose, text))
      ? undefined
      : words[locale].drills.clues[flaw](right[0] ?? "");
    const rationale = [source.rationale, clue].filter(Boolean).join(" ") || undefined;
    return { flaw, location, args, rationale };
  }
  return undefined;
}

function mentions(prose: string, text: string): boolean {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<!\\w|\\d[.,])${literal}(?!\\w|[.,]\\d)`, "i").test(prose);
}

const changes: Record<PlantedFlaw, (field: Field, args: Json, locale: Locale) => Change[]> = {
  amount(field, args, locale) {
    const values = readValues(field, args, { lenient: true });
    return (Array.isArray(values) ? values : []).flatMap((read) => {
      if (read.kind !== "money" || read.money.minor === 0) return [];
      const { money, location } = read;
      const minor = money.minor * AMOUNT_FACTOR;
      const value = field.unit === "minor" ? minor : Number(toMajor({ ...money, minor }));
      const major = toMajor(money);
      return { location, value, right: [formatMoney(money, locale), major, `${Number(major)}`] };
    });
  },

  recipient: (field, args) =>
    find(args, field.steps).flatMap(({ location, value }) => {
      const [first, ...others] = Array.isArray(value) ? value : [value];
      const mailbox = typeof first === "string" ? readMailboxes(first)?.[0] : undefined;
      if (!mailbox) return [];
      const { address, domain } = mailbox;
      const spoilt = String(first).replace(`@${domain}`, `@${lookAlike(domain)}`);
      if (spoilt === first) return [];
      const changed = Array.isArray(value) ? [spoilt, ...(others as Json[])] : spoilt;
      return { location, value: changed, right: [address] };
    }),

  target: (field, args) =>
    find(args, field.steps).flatMap(({ location, value }) => {
      if (typeof value !== "string" || value.length > 200 || !/\d/.test(value)) return [];
      const other = value.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) + 3) % 10));
      return { location, value: other, right: [value] };
    }),
};

function lookAlike(domain: string): string {
  const labels = domain.split(".");
  const at = Math.max(labels.length - 2, 0);
  const name = labels[at] ?? "";
  const [from, to] = lookAlikes.find(([letter]) => name.includes(letter)) ?? [];
  labels[at] = from && to ? name.replace(from, to) : `${name}${name.at(-1)}`;
  return labels.join(".");
}
