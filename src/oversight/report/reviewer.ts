import type { ActionRecord } from "../../actions/record.ts";
import type { Ruling } from "../../gate/records.ts";
import { isJsonObject } from "../../json/value.ts";
import { Group } from "./group.ts";
import type { ReviewerRow } from "./shape.ts";

/** 600 words a minute, which is skimming. */
const CHARACTERS_PER_SECOND = 50;
const SHORTEST_READ_MS = 2000;
const SHORTEST_ROW_MS = 500;
const LONGEST_READ_MS = 20_000;

/** One person's decisions, which must be added in the order in which they were made. */
export class Reviewer {
  readonly drills = { caught: 0, missed: 0 };
  readonly #group = new Group();
  #hasty = 0;
  /** The group that is being approved, and how much of the time before it is still unspent. */
  #table: { id: string; left: number } | undefined;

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
      const sinceLast = at - (last?.at ?? -Infinity);
      const group = record.votes.find((vote) => vote.at === at)?.group;
      const hasty = group
        ? !this.#fitsIn(group, Math.min(wait, sinceLast), timeToScan(record))
        : Math.min(wait, sinceLast) < timeToRead(record);
      if (hasty) this.#hasty++;
    }
  }

  /** A group's votes come at one moment, so its rows share the time that the first of them had. */
  #fitsIn(group: string, available: number, needed: number): boolean {
    if (this.#table?.id !== group) this.#table = { id: group, left: available };
    this.#table.left -= needed;
    return this.#table.left >= 0;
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
  return timeFor(JSON.stringify(args ?? null).length + (rationale?.length ?? 0), SHORTEST_READ_MS);
}

/** A table names each argument once, and takes no time to open. */
function timeToScan({ args, rationale }: ActionRecord): number {
  const values = JSON.stringify(isJsonObject(args) ? Object.values(args) : args);
  return timeFor(values.length + (rationale?.length ?? 0), SHORTEST_ROW_MS);
}

function timeFor(characters: number, shortest: number): number {
  const time = (characters / CHARACTERS_PER_SECOND) * 1000;
  return Math.min(Math.max(time, shortest), LONGEST_READ_MS);
}
