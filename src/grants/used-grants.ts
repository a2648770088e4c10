/** The record of spent grants. Every process that serves one tool must share it. */
export interface UsedGrants {
  /**
   * Records `jti` and returns true, or returns false if it was recorded before, in one atomic step.
   * The record must last until `expiresAt`, in epoch milliseconds.
   */
  spend(jti: string, expiresAt: number): boolean | Promise<boolean>;
}

const FIRST_SWEEP_AT = 1024;

/** For a single process. It forgets on restart, so an unexpired grant could then be spent again. */
export function usedGrantsInMemory(now: () => number = Date.now): UsedGrants {
  const spent = new Map<string, number>();
  let sweepAt = FIRST_SWEEP_AT;
  let forgottenThrough = -Infinity;

  function sweep(): void {
    const time = now();
    for (const [jti, expiresAt] of spent) {
      if (expiresAt > time) continue;
      spent.delete(jti);
      forgottenThrough = Math.max(forgottenThrough, expiresAt);
    }
    sweepAt = Math.max(FIRST_SWEEP_AT, spent.size * 2);
  }

  return {
    spend(jti, expiresAt) {
      // A grant that may have been forgotten counts as spent, so a clock set back revives none.
      if (spent.has(jti) || expiresAt <= forgottenThrough) return false;
      spent.set(jti, expiresAt);
      if (spent.size >= sweepAt) sweep();
      return true;
    },
  };
}
