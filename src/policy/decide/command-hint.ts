import type { CommandHint } from "../decision.ts";
import type { Rule } from "../rule.ts";
import { obstacleIn } from "../shell/commands.ts";
import { type TypedCall, valuesOf } from "./read-call.ts";

const testsCommands = ({ conditions }: Rule) => conditions.some(({ test }) => test === "commands");

/** Why no allow rule took the call's command line, for the person who is asked about it. */
export function commandHint(typed: TypedCall): CommandHint | undefined {
  if (!typed.tool.rules.some(testsCommands)) return undefined;
  const hints = typed.tool.rules
    .flatMap(({ verdict, conditions }) => (verdict === "allow" ? conditions : []))
    .flatMap((condition): (CommandHint | undefined)[] => {
      const { subject } = condition;
      if (condition.test !== "commands" || subject.kind !== "field") return [];
      return valuesOf(subject.reference, typed).flatMap((value) => {
        if (value.kind !== "command") return [];
        if (value.line.doubt) return { kind: value.line.doubt };
        const obstacle = obstacleIn(condition, value.line);
        if (!obstacle) return condition.boundsWrites ? { kind: "elsewhere" } : undefined;
        // A reason is kept for good and shown to all, so it quotes no more than a plain name.
        const { kind, word = "" } = obstacle;
        const plain =
          kind === "word"
            ? /^--?[a-z][a-z-]{0,30}$/i
            : /^[a-z][a-z\d-]{0,20}(?: [a-z-]{1,20}){0,2}$/;
        const name = [word, word.split(" ")[0] ?? ""].find((each) => plain.test(each));
        return !subject.hidden && name ? { kind, word: name } : { kind };
      });
    });
  // A list that knows the program says more than one that does not.
  if (hints.includes(undefined)) return undefined;
  return hints.find((hint) => hint?.kind !== "program") ?? hints[0];
}
