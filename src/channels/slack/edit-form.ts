import { parseJson } from "../../json/parse.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { marksOf } from "../../messages/amount.ts";
import { cut, visible } from "../../messages/visible.ts";
import type { Locale } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";
import type { Brief } from "../brief.ts";
import { type Block, LONGEST_SECTION, plain } from "./blocks.ts";

/** What is in a form, by block. */
export type Typed = Readonly<Record<string, string>>;

const MOST_INPUTS = 20;

interface Input {
  block: string;
  name: string;
  value: Json;
  initial: string;
  hint: string | undefined;
}

/** One for each argument that is no secret. Undefined if they do not fit in a Slack form. */
export function inputsOf({ action, tool, reader }: Brief): Input[] | undefined {
  if (!isJsonObject(action.args)) return undefined;
  const say = words[reader.locale].slack;
  const inputs = Object.entries(action.args)
    .filter(([name]) => !tool?.args.get(name)?.secret)
    .map(([name, value], index): Input => {
      const minor = tool?.args.get(name)?.unit === "minor" ? say.minorUnits : undefined;
      const hint = typeof value === "object" ? say.asJson : minor;
      const initial = typeof value === "string" ? value : JSON.stringify(value);
      return { block: `argument${index}`, name, value, initial, hint };
    });
  const fits =
    inputs.length <= MOST_INPUTS &&
    inputs.every(({ initial }) => initial.length <= LONGEST_SECTION);
  return fits && inputs.length > 0 ? inputs : undefined;
}

export function textInput(
  block: string,
  label: string,
  text: string | undefined,
  options: { optional: boolean; hint?: string | undefined },
): Block {
  return {
    type: "input",
    block_id: block,
    label: plain(label),
    optional: options.optional,
    hint: options.hint === undefined ? undefined : plain(options.hint),
    element: {
      type: "plain_text_input",
      action_id: "value",
      initial_value: text || undefined,
      multiline: block === "reason" || /\n|.{80}/.test(text ?? ""),
    },
  };
}

export function inputBlocks(inputs: readonly Input[], typed: Typed): Block[] {
  return inputs.map(({ block, name, initial, hint }) => {
    const label = cut(visible(name.slice(0, 200)), 200) || '""';
    return textInput(block, label, typed[block] ?? initial, { optional: true, hint });
  });
}

/** The arguments as the form has them, each of the type that it had. An emptied one is left out. */
export function readForm(
  brief: Brief,
  inputs: readonly Input[],
  typed: Typed,
): { args: JsonObject } | { problem: string } {
  const { action, reader } = brief;
  const say = words[reader.locale].slack;
  const args = new Map(Object.entries(action.args ?? {}));
  // Slack trims text and changes its line ends, which is not the person's edit.
  const evened = (text: string) => text.replace(/\r\n?/g, "\n").trim();
  for (const { block, name, value, initial } of inputs) {
    const text = evened(typed[block] ?? initial);
    if (text === evened(initial)) continue;
    if (text === "") {
      args.delete(name);
      continue;
    }
    const read = readLike(text, value, reader.locale);
    if (read === undefined) {
      const scalar = typeof value === "number" ? say.notANumber : say.notABoolean;
      const problem = typeof value === "object" ? say.notJson : scalar;
      return { problem: `${visible(name.slice(0, 100))}: ${problem}` };
    }
    args.set(name, read);
  }
  return { args: Object.fromEntries(args) };
}

function readLike(text: string, was: Json, locale: Locale): Json | undefined {
  if (typeof was === "string") return text;
  if (typeof was === "boolean") {
    return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined;
  }
  // 1,000 is a thousand to some and one to others, and so is 1.000 outside English.
  const unclear =
    marksOf(locale).decimal === "." ? /^-?[1-9]\d{0,2},\d{3}$/ : /^-?[1-9]\d{0,2}[.,]\d{3}$/;
  const isNumber = /^-?\d+([.,]\d+)?$/.test(text) && !unclear.test(text);
  if (typeof was === "number" && !isNumber) return undefined;
  try {
    return parseJson(typeof was === "number" ? text.replace(",", ".") : text);
  } catch {
    return undefined;
  }
}
