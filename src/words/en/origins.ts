import type { OriginNote } from "../../policy/origins/notes.ts";

const capital = (text: string) => text.replace(/^./, (first) => first.toUpperCase());

/** Where a value came from, and what kept a call from running alone. */
export const origins = {
  heading: "Where it came from",
  notes: {
    user: (): string => "The user said this",
    vouched: (tool: string) => `From ${tool}`,
    seen: (tool: string) => `First seen in the result of ${tool}`,
    nowhere: (): string => "Seen nowhere in this run",
    unknown: (): string => "Not in what the gate knows of this run",
    edit: (): string => "A reviewer put this in",
  } satisfies Record<OriginNote["origin"], (tool: string) => string>,
  runsAloneIf: (condition: string, figure: string | undefined) =>
    `Such a call runs alone if ${condition}; ${figure ? `here it is ${figure}` : "here that is not so"}.`,
  notFrom: (subject: string, user: boolean, names: string[]) =>
    `${capital(subject)} is not one ${[
      ...(user ? ["that the user named"] : []),
      ...(names.length > 0 ? [`that a tool listed as ${names.join(" or ")}`] : []),
    ].join(", nor one ")}.`,
  untrusted: "The agent may have read text that an outsider wrote.",
  private: "The agent may have read private data.",
  unattested: "It would run alone if its facts and user were verified.",
  nearest: (rule: string) => `The nearest rule is ${rule}.`,
};
