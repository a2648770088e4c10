import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 5;

/** Await the result between steps of long work. It lets other callers in after each slice of time. */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await nextTurn();
    since = performance.now();
  };
}
