import { scanSql } from "./parser.ts";

const CLAUSE =
  /^(?:with|select|insert|update|delete|from|where|set|values|returning|group|having|order|limit|union|intersect|except|join|left|right|full|inner|cross)$/i;
/** After these, such a word goes on the same clause. */
const GOES_ON = /^(?:delete|distinct|left|right|full|inner|cross|outer|natural|for|do|within|\()$/i;
const DEEPEST = 8;

/**
 * One clause a line. It replaces only the spaces between PostgreSQL's own tokens, so it cannot show
 * another statement than the one that runs. Text that has lines of its own is left as it is.
 */
export function formatSql(text: string): string {
  const tokens = /[\n\r]/.test(text.trim()) ? undefined : scanSql(text)?.tokens;
  if (!tokens) return text;
  const bytes = Buffer.from(text);
  /** For each open parenthesis, whether it holds a query. */
  const open: boolean[] = [];
  let [shown, end, previous] = ["", 0, ""];
  for (const [index, token] of tokens.entries()) {
    const word = bytes.toString("utf8", token.start, token.end);
    if (previous === "(") open.push(/^(?:with|select|insert|update|delete)$/i.test(word));
    const isCall = /^(?:left|right)$/i.test(word) && tokens[index + 1]?.text === "(";
    const starts = CLAUSE.test(word) && !GOES_ON.test(previous) && !isCall;
    const breaks = shown !== "" && (previous === ";" || (starts && (open.at(-1) ?? true)));
    const indent = "  ".repeat(Math.min(open.length, DEEPEST));
    shown += (breaks ? `\n${indent}` : bytes.toString("utf8", end, token.start)) + word;
    if (word === ")") open.pop();
    [end, previous] = [token.end, word];
  }
  return shown + bytes.toString("utf8", end);
}
