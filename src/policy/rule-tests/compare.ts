import type { Value } from "../argument-types/type.ts";
import type { OnSubject, Scalar } from "../rule.ts";
import { everyInvocation, quoteWord } from "../shell/shell-line.ts";
import type { Answer } from "./test.ts";

/** Puts a value of any kind to a test that is made for numbers or text. */
export function compare(
  { test }: OnSubject & { test: string },
  value: Value,
  allowing: boolean,
  passes: (value: Scalar) => Answer,
): Answer {
  switch (value.kind) {
    case "absent":
      return test === "notIn" && !allowing;
    case "object":
    case "unreadable":
      return undefined;
    case "scalar":
    case "address":
      return passes(value.value);
    case "money":
      return passes(value.money.minor);
    case "path": {
      const answers = value.real.map(passes);
      return answers.every((each) => each === answers[0]) ? answers[0] : undefined;
    }
    case "command": {
      // Only spelling a compound command out in full can allow it.
      if (allowing && !value.line.simple && test !== "equals" && test !== "in") return undefined;
      if (allowing || test === "notIn") return passes(value.value);
      // Quotes and backslashes must not hide a command from a rule about its text.
      const commands = everyInvocation(value.line.invocations).map(({ words }) =>
        words.map(({ text = "" }) => quoteWord(text)).join(" "),
      );
      return [value.value, ...commands].some((each) => passes(each) !== false);
    }
  }
}
