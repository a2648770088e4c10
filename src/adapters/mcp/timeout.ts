/** Waits for `work`, but no longer than `ms` or until `signal` aborts. The work itself goes on. */
export function within<Value>(
  ms: number,
  work: Promise<Value>,
  signal?: AbortSignal,
): Promise<{ value: Value } | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      release();
      resolve(undefined);
    };
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : Math.max(0, ms));
    const release = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    };
    signal?.addEventListener("abort", giveUp);
    work.then((value) => resolve({ value }), reject).finally(release);
  });
}
