import type { CommandHint, PolicyReason, Verdict } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { type Words, words } from "../words/index.ts";
import { visible } from "./visible.ts";

/** Says which rule, score, budget or argument decided. It never repeats an argument's value. */
export function wordPolicyReason(reason: PolicyReason, locale: Locale): string {
  const { policyReasons: say, commandReasons: line } = words[locale];
  const so = (cause: string, verdict: Verdict) => `${cause} ${say.verdicts[verdict]}.`;
  switch (reason.code) {
    case "undeclared_tool":
      return say.undeclared(brief(reason.tool));
    case "invalid_arguments":
      return `${nameOf(reason.argument, say)} ${problemOf(reason, say)}.`;
    case "protected_path":
      return `${nameOf(reason.argument, say)} ${say.protectedPath}`;
    case "decision_error":
      return say.error(brief(reason.detail));
    case "tool_decision":
      return withText(say.toolDecision[reason.verdict], reason.text);
    case "rule": {
      // The author's own sentence says it better than the condition does.
      const condition =
        reason.text === undefined && reason.condition ? ` (${brief(reason.condition)})` : "";
      return withText(so(say.rule(brief(reason.rule)) + condition, reason.verdict), reason.text);
    }
    case "unseen":
      return (reason.changed ? say.changedTool : say.unseenTool)(
        brief(reason.tool),
        brief(reason.pattern),
      );
    case "unlisted":
      if (reason.argument === undefined) return say.unlistedTool(brief(reason.tool));
      return say.unlistedArgument(brief(reason.argument), brief(reason.tool));
    case "resource":
      return say.resource(brief(reason.tool), brief(reason.read));
    case "file":
      return line.so(
        line.files[reason.problem] + (reason.name ? ` ("${brief(reason.name)}")` : ""),
      );
    case "score":
      if (reason.command) return line.so(hintOf(reason.command, line));
      if (reason.verdict === "ask") return say.noRule(brief(reason.class));
      return so(say.score(brief(reason.class), reason.risk), reason.verdict);
    case "unverified_fact":
      return `${say.fact(brief(reason.fact))} ${say.unverified}`;
    case "allowance_exceeded":
      return say.allowance(brief(reason.budget));
    case "cap_exceeded":
      return say.cap(brief(reason.budget));
    case "currency_not_capped":
      return say.uncapped(reason.currency);
  }
}

function hintOf({ kind, word }: CommandHint, say: Words["commandReasons"]): string {
  if (word === undefined) return say.commands[kind];
  return kind === "program" ? say.program(word) : say.flag(word);
}

function brief(text: string): string {
  return visible(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

function withText(sentence: string, text: string | undefined): string {
  if (text === undefined) return sentence;
  return `${sentence} ${visible(text.replace(/\s+/g, " "))}${/[.!?]$/.test(text) ? "" : "."}`;
}

function nameOf(argument: string, say: Words["policyReasons"]): string {
  if (argument === "") return say.allArguments;
  const fact = /^facts\.(.+)/s.exec(argument)?.[1];
  return fact === undefined ? say.argument(brief(argument)) : say.fact(brief(fact));
}

function problemOf(
  { problem, expected }: { problem: string; expected?: string },
  say: Words["policyReasons"],
) {
  const lookUp = (table: Record<string, string>, key: string) =>
    Object.hasOwn(table, key) ? table[key] : undefined;
  const phrase = lookUp(say.problems, problem) ?? say.invalid;
  if (expected === undefined) return phrase;
  if (problem !== "wrong_type") return `${phrase} ${brief(expected)}`;
  const types = expected.split(",").map((type) => lookUp(say.types, type) ?? brief(type));
  return `${phrase} ${types.join(say.or)}`;
}
