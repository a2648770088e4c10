import { createInterface } from "node:readline";

export function onTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks on stderr. The answer is undefined if the input ends, or the person presses Ctrl-C. */
export function ask(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise((resolve) => {
    const leave = () => {
      process.stderr.write("\n");
      resolve(undefined);
    };
    lines.once("close", leave);
    lines.question(question, (answer) => {
      lines.off("close", leave).close();
      resolve(answer.trim());
    });
  });
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `)) ?? "");
}
