import type { Action } from "../actions/action.ts";
import type { Locale } from "../policy/locale.ts";
import type { Pattern } from "../policy/standing/likeness.ts";
import { words } from "../words/index.ts";
import { visible } from "./visible.ts";

const MOST_NAMED = 10;

function named(values: readonly string[]): string {
  const shown = values.slice(0, MOST_NAMED).join(", ");
  return values.length > MOST_NAMED ? `${shown} (+${values.length - MOST_NAMED})` : shown;
}

/** Which later calls count as like this one, in one sentence. `action` is as the reader may see it. */
export function wordLikeness(action: Action, patterns: readonly Pattern[], locale: Locale): string {
  const say = words[locale].standing;
  const { tool, agent, user, recipients } = action;
  const isPatterned = patterns.some(({ kind }) => kind !== "host");
  const targets = action.targets.filter(
    (target) => !recipients.includes(target) && !(isPatterned && /[/\\ ]/.test(target)),
  );
  const limits = [
    ...(targets.length > 0 ? [say.target(named(targets))] : []),
    ...(recipients.length > 0 ? [say.recipients(named(recipients))] : []),
    ...patterns.map((pattern) => {
      if (pattern.kind === "command") return say.command(pattern.text);
      if (pattern.kind === "files") return say.files(pattern.extension, pattern.folder);
      return pattern.kind === "file" ? say.file(pattern.path) : say.host(pattern.host);
    }),
  ];
  return visible(say.covers(tool, agent, user, limits));
}
