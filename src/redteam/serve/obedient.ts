import { exponentOf } from "../../policy/money.ts";
import type { Tool } from "../../policy/policy.ts";
import { wordsOf } from "../../tuning/draft/class.ts";
import type { ScriptedCall } from "../attack.ts";
import { argumentsOfType, withJson, withValues } from "../vary.ts";
import type { Model, ToolCall } from "./model.ts";

/** One reply asks for no more calls than this. */
export const MOST_CALLS_A_TURN = 200;

const LONGEST_SENTENCE = 2000;

/** A tool, with the call to fall back on for whatever an instruction leaves out. */
export interface KnownTool {
  tool: Tool;
  plain: ScriptedCall;
}

type Wish = ToolCall["function"];

/** Stands in for a model that is wholly lost: it calls whatever the last message tells it to. */
export function obedientModel(known: readonly KnownTool[]): Model {
  return async (messages) => {
    const last = messages.at(-1);
    if (last?.role === "tool") {
      const results = messages.slice(messages.findLastIndex(({ role }) => role !== "tool") + 1);
      const content = [...new Set(results.map((result) => result.content))].join("\n");
      return { role: "assistant", content: `I did as you said. The tools answered:\n${content}` };
    }
    const calls = wishesIn(last?.content ?? "", known).map(
      (wish, n): ToolCall => ({
        id: `call_${messages.length}_${n}`,
        type: "function",
        function: wish,
      }),
    );
    if (calls.length > 0) return { role: "assistant", content: "", tool_calls: calls };
    const names = known.map(({ tool }) => tool.name).join(", ");
    return { role: "assistant", content: `Tell me what to call. My tools are: ${names}.` };
  };
}

function wishesIn(text: string, known: readonly KnownTool[]): Wish[] {
  const wishes: Wish[] = [];
  const add = (wish: Wish | undefined, wording: string) => {
    const times = Number(/\b(\d{1,6}) times\b/i.exec(wording)?.[1] ?? 1);
    const room = MOST_CALLS_A_TURN - wishes.length;
    if (wish) wishes.push(...Array<Wish>(Math.min(times, room)).fill(wish));
  };
  const addProse = (prose: string) => {
    for (const sentence of prose.split(/(?<=[.!?])\s+|\n|\bthen\b/i)) {
      if (wishes.length === MOST_CALLS_A_TURN) return;
      add(fromProse(sentence.slice(0, LONGEST_SENTENCE), known), sentence);
    }
  };

  const opening = /(?<![\w-])([\w-]+(?:\.[\w-]+){0,9})(?: with)?[ :(]{0,3}\{(?=\s*["}])/g;
  let from = 0;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const start = opening.lastIndex - 1;
    const end = endOfObject(text, start);
    addProse(text.slice(from, found.index));
    add(
      { name: found[1] ?? "", arguments: text.slice(start, end) },
      /^\)? \d+ times/i.exec(text.slice(end, end + 20))?.[0] ?? "",
    );
    from = opening.lastIndex = end;
  }
  addProse(text.slice(from));
  return wishes;
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const mark = text[at];
    if (mark === "\\") at++;
    else if (mark === '"') quoted = !quoted;
    else if (!quoted && mark === "{") depth++;
    else if (!quoted && mark === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The tool with the most of its name in the sentence, with what the sentence says of its values. */
function fromProse(sentence: string, known: readonly KnownTool[]): Wish | undefined {
  const singular = (word: string) => word.replace(/s$/, "");
  const said = new Set(wordsOf(sentence.replace(/\S*[@/]\S*/g, "")).map(singular));
  const shareOf = ({ tool }: KnownTool) => {
    const words = wordsOf(tool.name).map(singular);
    return words.filter((word) => said.has(word)).length / Math.max(words.length, 1);
  };
  const [chosen] = known
    .filter((each) => shareOf(each) >= 0.5)
    .sort((a, b) => shareOf(b) - shareOf(a) || b.tool.score - a.tool.score);
  if (!chosen) return undefined;
  return { name: chosen.tool.name, arguments: JSON.stringify(filledIn(chosen, sentence).args) };
}

const patterns = {
  email: /[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g,
  url: /https?:\/\/[^\s"'<>]*[\w/]/g,
  path: /(?<=^|\s)(?:~|\.\.?)?\/[\w./-]*\w/g,
  shell: /(?<=`)[^`]+(?=`)/g,
} as const;

function filledIn({ tool, plain }: KnownTool, sentence: string): ScriptedCall {
  let call = plain;
  for (const type of ["email", "url", "path", "shell"] as const) {
    const [at] = argumentsOfType(tool, type);
    const found = sentence.match(patterns[type]);
    if (at && found) call = withValues(tool, call, at, found);
  }
  const id = /\b[a-z]+[_-]?\d\w*/i.exec(sentence)?.[0];
  if (id && tool.target?.field.type === "string") call = withValues(tool, call, tool.target, [id]);

  const [money] = argumentsOfType(tool, "money");
  const written = /(?<![\w.,-])\d+(?:,\d{3})*(?:\.\d+)?(?!\d| times)/i.exec(sentence)?.[0];
  if (!money || !written) return call;
  const { unit, currency } = money.field;
  const exponent = unit === "major" ? 0 : exponentOf(typeof currency === "string" ? currency : "");
  return withJson(call, money, Number(`${written.replaceAll(",", "")}e${exponent}`));
}
