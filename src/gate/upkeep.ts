import { messageOf } from "../fault.ts";

/** The work that nobody waits for, and what is at stake while it fails. */
const stakes = {
  retention: "Retention failed, so data is kept past its period",
  deadlines: "Passing deadlines failed, so reminders and expiries come late",
  holds: "Clearing out ended holds failed",
  sealing: "Sealing stored secrets failed, so some may remain in plain text",
  heads: "Writing to the data folder failed, so a store that loses commits may go unnoticed",
  withdrawals: "Writing to the data folder failed, so a restore may undo an erasure or a removal",
  outbox: "Upkeep of the outbox failed",
  notices: "Sending notices failed",
} as const;

export type Job = keyof typeof stakes;

export const jobs = Object.keys(stakes) as Job[];

export type Reporter = (failure: { job: Job; stake: string; error: unknown }) => void;

const warn: Reporter = ({ stake, error }) =>
  process.emitWarning(`${stake}: ${messageOf(error)}`, "AskfirstWarning");

/** Some jobs run each second, and would flood the log. */
const REPORT_EVERY_MS = 600_000;

/** Logs and counts the failures of background jobs, and knows which are failing now. */
export class Upkeep {
  /** A server puts its own log here. */
  report: Reporter = warn;
  readonly #failures = new Map<Job, number>();
  /** When each failing job was last reported. */
  readonly #failing = new Map<Job, number>();

  /** Those whose last run failed. */
  failing(): Job[] {
    return [...this.#failing.keys()].sort();
  }

  failures(job: Job): number {
    return this.#failures.get(job) ?? 0;
  }

  /** Never throws. Returns whether the work succeeded. */
  async run(job: Job, work: () => unknown): Promise<boolean> {
    try {
      await work();
      this.succeeded(job);
      return true;
    } catch (error) {
      this.failed(job, error);
      return false;
    }
  }

  succeeded(job: Job): void {
    this.#failing.delete(job);
  }

  failed(job: Job, error: unknown): void {
    this.#failures.set(job, this.failures(job) + 1);
    const now = performance.now();
    if (now - (this.#failing.get(job) ?? -Infinity) < REPORT_EVERY_MS) return;
    this.#failing.set(job, now);
    this.report({ job, stake: stakes[job], error });
  }
}
