import type { ActionRecord } from "../../actions/record.ts";
import type { Ruling } from "../../gate/records.ts";
import { Group } from "./group.ts";
import type { ReviewerRow } from "./shape.ts";

/** 600 words a minute, which is skimming. */
const CHARACTERS_PER_SECOND = 50;
const SHORTEST_READ_MS = 2000;
const LONGEST_READ_MS = 20_000;

/** One person's decisions, which must be added in the order in which they were made. */
export class Reviewer {
  readonly drills = { caught: 0, missed: 0 };
  readonly #group = new Group();
  #hasty = 0;
  #last: { at: number; edited: string | undefined } | undefined;

  add(ruling: Ruling): void {
    const { at, event, record } = ruling;
    const wait = waitOf(ruling);
    const last = this.#last;
    this.#last = { at, edited: event === "action.edited" ? record.id : undefined };
    if (event === "action.edited") this.#group.settle("edited", wait);
    else if (event === "action.rejected") this.#group.settle("rejected", wait);
    // The vote that an edit brings with it is no second decision.
    else if (last?.edited !== record.id || last.at !== at) {
      this.#group.settle("approved", wait);
      // An ask may wait for hours and still get a second, if it is approved straight after another.
      const available = Math.min(wait, at - (last?.at ?? -Infinity));
      if (available < timeToRead(record)) this.#hasty++;
    }
  }

  row(name: string): ReviewerRow {
    return { ...this.#group.decided(name), hasty: this.#hasty, ...this.drills };
  }
}

/** An action that was asked again later has only the later time on its record. */
export function waitOf({ at, record: { askedAt = Infinity, createdAt } }: Ruling): number {
  return Math.max(at - (askedAt <= at ? askedAt : createdAt), 0);
}

function timeToRead({ args, rationale }: ActionRecord): number {
  const characters = JSON.stringify(args ?? null).length + (rationale?.length ?? 0);
  const time = (characters / CHARACTERS_PER_SECOND) * 1000;
  return Math.min(Math.max(time, SHORTEST_READ_MS), LONGEST_READ_MS);
}
