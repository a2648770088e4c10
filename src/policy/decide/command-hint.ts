import type { CommandHint } from "../decision.ts";
import { type CommandList, obstacleIn } from "../shell/commands.ts";
import type { ShellLine } from "../shell/shell-line.ts";
import { type TypedCall, valuesOf } from "./read-call.ts";

/** Why no allow rule took the call's command line, for the person who is asked about it. */
export function commandHint(typed: TypedCall): CommandHint | undefined {
  const hints: (CommandHint | undefined)[] = [];
  for (const { verdict, conditions } of typed.tool.rules) {
    if (verdict !== "allow") continue;
    for (const condition of conditions) {
      const { subject } = condition;
      if (condition.test !== "commands" || subject.kind !== "field") continue;
      for (const value of valuesOf(subject.reference, typed)) {
        if (value.kind === "command") hints.push(hintOn(value.line, condition, !subject.hidden));
      }
    }
  }
  if (hints.includes(undefined)) return undefined;
  // A list that knows the program says more than one that does not.
  return hints.find((hint) => hint?.kind !== "program") ?? hints[0];
}

/** Undefined if the list takes the line. */
function hintOn(line: ShellLine, list: CommandList, mayQuote: boolean): CommandHint | undefined {
  if (line.doubt) return { kind: line.doubt };
  const obstacle = obstacleIn(list, line);
  if (!obstacle) return list.boundsWrites ? { kind: "elsewhere" } : undefined;
  // A reason is kept for good and shown to all, so it quotes no more than a plain name.
  const { kind, word = "" } = obstacle;
  const plain =
    kind === "word" ? /^--?[a-z][a-z-]{0,30}$/i : /^[a-z][a-z\d-]{0,20}(?: [a-z-]{1,20}){0,2}$/;
  const name = [word, word.split(" ")[0] ?? ""].find((each) => plain.test(each));
  return mayQuote && name ? { kind, word: name } : { kind };
}
