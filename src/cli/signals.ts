/**
 * Runs `work` with a signal that SIGINT and SIGTERM abort, so that it can finish in good order.
 * A second one ends the process at once.
 */
export async function untilStopped<Result>(
  work: (stop: AbortController) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const release = () => process.off("SIGINT", abort).off("SIGTERM", abort);
  const abort = () => {
    release();
    stop.abort();
  };
  process.on("SIGINT", abort).on("SIGTERM", abort);
  try {
    return await work(stop);
  } finally {
    release();
  }
}
