import type { CommandHint, FileProblem } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";

export function wordCommandHint({ kind, word }: CommandHint, locale: Locale): string {
  const say = words[locale].commandReasons;
  if (word === undefined) return say.so(say.commands[kind]);
  return say.so(kind === "program" ? say.program(word) : say.flag(word));
}

export function wordFileProblem(
  problem: FileProblem,
  name: string | undefined,
  locale: Locale,
): string {
  const say = words[locale].commandReasons;
  return say.so(say.files[problem] + (name ? ` ("${name}")` : ""));
}
