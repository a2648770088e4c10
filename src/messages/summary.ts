import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { memoized } from "../memo.ts";
import type { Value } from "../policy/argument-types/type.ts";
import type { Template } from "../policy/compile/template.ts";
import { soundsSecret } from "../policy/compile/warnings.ts";
import { readValues, totalsOf } from "../policy/decide/values.ts";
import { childOf, type Field, find } from "../policy/field.ts";
import type { Locale, Reader } from "../policy/locale.ts";
import { MASK, mask } from "../policy/masking.ts";
import type { Reference, Tool } from "../policy/policy.ts";
import { words } from "../words/index.ts";
import { formatMoney } from "./format.ts";
import { cut, visible } from "./visible.ts";

const longestValue = 120;
const longestSummary = 400;
const mostItems = 10;

interface Draft {
  tool: Tool;
  /** With secrets, and perhaps personal values, already masked. */
  args: Json;
  facts: Json;
  attested: boolean;
  locale: Locale;
  hidden(field: Field): boolean;
  /** Whether the schema that came with the call names this argument. */
  hostNames(name: string): boolean;
  shortened: boolean;
}

/** One line that says what a call would do, built from its arguments and never the model's prose. */
export function summarize(
  toolName: string,
  tool: Tool | undefined,
  call: {
    args: Json;
    schema?: JsonObject | undefined;
    facts?: JsonObject | undefined;
    attested?: boolean | undefined;
  },
  { locale }: Reader,
  options?: { maskPersonal?: boolean },
): string {
  if (!tool) {
    // Nothing says which values of an undeclared tool are secret, so only names are shown.
    const names = isJsonObject(call.args) ? Object.keys(call.args).join(", ") : "";
    return finish(names ? `${toolName} (${names})` : toolName, false, locale);
  }
  const what = options?.maskPersonal ? "personal" : "secret";
  const draft: Draft = {
    tool,
    args: mask(tool.args, call.args, what),
    facts: mask(tool.facts, call.facts ?? {}, what),
    attested: call.attested ?? true,
    locale,
    hidden: (field) => field.secret || (field.personal && what === "personal"),
    hostNames: (name) => childOf(call.schema?.properties, name) !== undefined,
    shortened: false,
  };
  const template = tool.summary[locale] ?? tool.summary.en;
  const text = template ? fill(template, draft) : listArguments(draft);
  return finish(text, draft.shortened, locale);
}

/** Whether a summary says that it leaves something out. */
export function isShortened(summary: string, locale: Locale): boolean {
  return summary.endsWith(words[locale].summary.shortened);
}

function finish(text: string, shortened: boolean, locale: Locale): string {
  const shown = visible(text.slice(0, longestSummary + 1));
  if (shown.length <= longestSummary && !shortened) return shown;
  return `${cut(shown, longestSummary)} ${words[locale].summary.shortened}`;
}

function fill(template: Template, draft: Draft): string {
  const shown = new Set<Field>();
  let text = "";
  for (const part of template) {
    if (typeof part === "string") text += part;
    else if ("total" in part) text += showSaid(totalItems(draft), draft.tool.amount, draft);
    else {
      for (const { field } of part.values) shown.add(field);
      const items = gather(part.values, (reference) => itemsOf(reference, draft));
      text += showSaid(items, part.values, draft);
    }
  }
  // A template that names only `to` must not hide who is in `bcc`.
  for (const field of draft.tool.args.values()) {
    if (field.type !== "email" || shown.has(field)) continue;
    const others = join(itemsOf({ source: "args", field }, draft), draft);
    if (others) text += ` (${field.path}: ${others})`;
  }
  return text;
}

function showSaid(items: readonly string[], from: readonly Reference[], draft: Draft): string {
  const { none, unverified } = words[draft.locale].summary;
  if (items.length === 0) return none;
  const claimed = !draft.attested && from.some(({ source }) => source === "facts");
  return claimed ? `${join(items, draft)} ${unverified}` : join(items, draft);
}

const titleOf = memoized((name: string) => {
  const title = name
    .replace(/([a-z\d])([A-Z])(?=[a-z])/g, (_, a, b) => `${a} ${b.toLowerCase()}`)
    .replace(/[_-]+/g, " ")
    .trim()
    .replace(/^./, (first) => first.toUpperCase());
  return title || name;
});

/** The default: the tool's name as words, then its arguments, the target and money first. */
function listArguments(draft: Draft): string {
  const { tool, args } = draft;
  const title = titleOf(tool.name);
  if (!isJsonObject(args)) return title;

  const rank = (name: string) => {
    const type = tool.args.get(name)?.type;
    if (name === tool.target?.field.steps[0]) return 0;
    return type === "money" || type === "email" ? 1 : 2;
  };
  const names = Object.keys(args).filter((name) => (args[name] ?? null) !== null);
  if (names.length > mostItems) draft.shortened = true;
  const parts = names
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, mostItems)
    .map((name) => {
      const items = argumentItems(name, draft);
      const isBody = tool.target && rank(name) === 2 && tool.args.get(name)?.type !== "shell";
      const shown = isBody ? items.map((item) => firstLine(item, draft)) : items;
      return `${name} ${join(shown, draft) || words[draft.locale].summary.none}`;
    });
  return parts.length > 0 ? `${title}: ${parts.join("; ")}` : title;
}

/** A file's or a message's body would fill the sentence with escapes. */
function firstLine(text: string, draft: Draft): string {
  const end = text.search(/\r?\n/);
  if (end < 0) return text;
  draft.shortened = true;
  return `${text.slice(0, end)}…`;
}

function argumentItems(name: string, draft: Draft): string[] {
  const { args, argumentNames, schema } = draft.tool;
  const field = args.get(name) ?? args.get(`${name}[]`);
  if (field) return itemsOf({ source: "args", field }, draft);
  // An argument that the tool does not take may be a misspelt secret.
  const named =
    argumentNames?.has(name) || (schema ? schema.names.has(name) : draft.hostNames(name));
  const stray = (argumentNames || schema) && !named;
  return stray || soundsSecret(name) ? [MASK] : plainItems(childOf(draft.args, name));
}

function itemsOf({ source, field }: Reference, draft: Draft): string[] {
  const root = draft[source];
  const plain = () => gather(find(root, field.steps), ({ value }) => plainItems(value));
  if (draft.hidden(field)) return plain().length > 0 ? [MASK] : [];
  if (field.type !== "money" && field.type !== "email" && field.type !== "url") return plain();
  const values = readValues(field, root, { lenient: true });
  return Array.isArray(values)
    ? gather(values, (value) => showValue(value, field, draft))
    : plain();
}

function showValue(value: Value, field: Field, draft: Draft): string[] {
  if (value.kind === "money") return [formatMoney(value.money, draft.locale)];
  if (!("value" in value)) return [];
  // What stands before the @ of a URL is a credential, or a decoy for the real host.
  const text = String(value.value);
  return [field.type === "url" ? text.replace(/^(\w+:\/\/)[^/?#]*@/, "$1") : text];
}

function plainItems(value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  const items = Array.isArray(value) ? value.slice(0, mostItems + 1) : [value];
  return items.map((item) => (typeof item === "string" ? item || '""' : JSON.stringify(item)));
}

function totalItems(draft: Draft): string[] {
  const { amount } = draft.tool;
  if (amount.some(({ field }) => draft.hidden(field))) return [MASK];
  const reads = amount.map(({ source, field }) =>
    readValues(field, draft[source], { lenient: true }),
  );
  return reads.every((read) => Array.isArray(read))
    ? totalsOf(reads.flat()).map((total) => formatMoney(total, draft.locale))
    : amount.flatMap((reference) => itemsOf(reference, draft));
}

/** As `flatMap`, which on Node 20 is too slow for something that every reply needs. */
function gather<From>(list: readonly From[], itemsIn: (from: From) => string[]): string[] {
  const items: string[] = [];
  for (const from of list) for (const item of itemsIn(from)) items.push(item);
  return items;
}

function join(items: readonly string[], draft: Draft): string {
  const shown = items.slice(0, mostItems).map((item) => cut(item, longestValue));
  if (items.length > mostItems) shown.push("…");
  if (shown.some((item, index) => item !== items[index])) draft.shortened = true;
  return shown.join(", ");
}
