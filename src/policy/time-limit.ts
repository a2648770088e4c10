import { createContext, Script } from "node:vm";

/** The processor time that a schema, an expression or a pattern may take over one call. */
export const LONGEST_CHECK_MS = 200;

/** On a machine so busy that the work gets little of the processor, it is given longer. */
const LIMIT_FACTORS = [1, 3, 9];

let runner: { script: Script; slot: { work?: (() => unknown) | undefined } } | undefined;

/**
 * Runs `work`, or breaks it off and gives undefined. Only the engine can interrupt a regular
 * expression, and `vm` is the way to ask it. `tidy` repairs what a break may have left half done.
 */
export function withinTime<Value>(
  ms: number,
  work: () => Value,
  tidy?: () => void,
): { value: Value } | undefined {
  runner ??= { script: new Script("work()"), slot: createContext({}) };
  const { script, slot } = runner;
  const started = process.cpuUsage();
  for (const factor of LIMIT_FACTORS) {
    slot.work = work;
    try {
      return { value: script.runInContext(slot, { timeout: ms * factor }) };
    } catch (error) {
      if (Reflect.get(Object(error), "code") !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      tidy?.();
    } finally {
      slot.work = undefined;
    }
    const { user, system } = process.cpuUsage(started);
    if ((user + system) / 1000 >= ms / 2) break;
  }
  return undefined;
}

/** The values and characters in some data. It stops counting once it has `enough`. */
export function sizeOf(data: unknown, enough = Infinity): number {
  if (typeof data === "string") return 1 + data.length;
  if (typeof data !== "object" || data === null) return 1;
  let size = 1;
  const isList = Array.isArray(data);
  for (const [key, part] of isList || data instanceof Map ? data.entries() : Object.entries(data)) {
    if (size >= enough) break;
    size += (isList ? 0 : sizeOf(key)) + sizeOf(part, enough - size);
  }
  return size;
}
