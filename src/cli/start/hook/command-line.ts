import type { CodingAgent } from "../../../adapters/coding/agents/agent.ts";
import { copilotDenial } from "../../../adapters/coding/other-agents.ts";
import { quoteWord } from "../../../policy/shell/shell-line.ts";
import { mainProgram } from "../../main-program.ts";

const FAILED =
  "askfirst gave no decision, so this was not run. Do not work around it. Tell the user.";

/** Most agents run a call whose hook is missing, crashes or says nothing. This makes each a denial. */
function guardOf({ name }: CodingAgent): string {
  // It has a setting that does the same.
  if (name === "claude-code") return "";
  const explain =
    name === "copilot"
      ? `[ -n "$askfirst_answer" ] && printf %s "$askfirst_answer" || echo ${JSON.stringify(copilotDenial(FAILED))}`
      : `echo "${FAILED}" >&2`;
  const script = `askfirst_answer=$("$@") && [ -n "$askfirst_answer" ] && printf %s "$askfirst_answer" || { ${explain}; exit 2; }`;
  return `sh -c ${quoteWord(script)} askfirst `;
}

/** Not through npx, which takes longer to start than the hook takes to answer. */
export function commandLine({ name }: CodingAgent, options: string[]): string {
  return ["node", ...process.execArgv, mainProgram, "hook", name, ...options]
    .map(quoteWord)
    .join(" ");
}

/** The line for an event that can stop a call. */
export function guarded(agent: CodingAgent, line: string): string {
  return guardOf(agent) + line;
}

export function unguarded(line: string): string {
  return line.replace(/^sh -c '[^']*' askfirst /, "");
}

/** The file that an installed line runs, if the line is still as it was written. */
export function programIn(line: string): string | undefined {
  const [, plain, quoted] = / (?:(\/[^\s'"]+)|'((?:[^']|'\\'')+)') hook /.exec(line) ?? [];
  return plain ?? quoted?.replaceAll("'\\''", "'");
}

/** The same options, for this copy of askfirst. */
export function repointed(agent: CodingAgent, line: string): string {
  const words = ` hook ${agent.name}`;
  return commandLine(agent, []) + line.slice(line.indexOf(words) + words.length);
}
