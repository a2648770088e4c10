import { AskfirstError } from "../../fault.ts";
import type { SeenTool } from "../../files/seen-tools.ts";
import { readSource, type Source } from "../../files/source.ts";
import { PolicyError, placeOf } from "../../policy/read/problem.ts";
import { draftPolicy, type PolicyDraft, UNPLACED } from "../../tuning/draft/policy.ts";
import { toolsIn } from "../../tuning/draft/tools.ts";
import { toolsOfModule } from "./init-module.ts";

export interface ListDraft extends PolicyDraft {
  /** The tools that it was drafted from. */
  listed: SeenTool[];
}

export async function draftFrom(file: string, reference: string): Promise<ListDraft> {
  const isModule = /\.[cm]?[jt]s$/i.test(file);
  return isModule ? draftOf(await toolsOfModule(file)) : draftFromList(file, reference);
}

function draftOf(list: unknown, schemas?: string): ListDraft {
  const draft = draftPolicy(list, { schemas });
  const listed = toolsIn(JSON.parse(JSON.stringify(list))).map(({ schema, ...rest }) =>
    JSON.parse(JSON.stringify({ ...rest, inputSchema: schema })),
  );
  return { ...draft, listed };
}

/** Reads the list just as the policy's `schemas:` will, under the name `reference`. */
function draftFromList(file: string, reference: string): ListDraft {
  let source: Source | undefined;
  try {
    source = readSource(file);
    return draftOf(source.value, reference);
  } catch (error) {
    const [problem] = error instanceof PolicyError ? error.problems : [];
    if (!problem) throw error;
    const place = placeOf({ ...problem, ...source?.locate(problem.path, problem.atKey) });
    const words =
      !source && problem.line !== undefined
        ? `Not plain JSON or YAML. ${problem.message} Save only the list, with no fence or comment.`
        : `${problem.message} ${problem.fix}`;
    throw new AskfirstError("invalid_request", `${place}: ${words}`);
  }
}

export function describeDraft({ tools, text }: PolicyDraft): string {
  const count = (name: string) => tools.filter((tool) => tool.class === name).length;
  const [reads, unplaced] = [count("read") + count("draft"), count(UNPLACED)];
  const ofThose = unplaced > 0 ? `, of which ${unplaced} could not be placed` : "";
  return (
    `Tools allowed as reads: ${reads}. Tools that ask: ${tools.length - reads}${ofThose}.\n` +
    "The classes are guesses: check each, the reads first." +
    (/^schemas:/m.test(text) ? " The policy needs the tool list's file." : "")
  );
}
