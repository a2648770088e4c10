import { AskfirstError } from "../fault.ts";

/** Each one costs hashes and rows under the tenant's lock, where every other command waits. */
const WIDEST_REACH = 10_000;

export function requireWithinReach(what: "targets" | "recipients" | "paths", count: number): void {
  if (count <= WIDEST_REACH) return;
  const message = `The call names ${count} ${what}, and the limit is ${WIDEST_REACH}. Nothing was stored.`;
  throw new AskfirstError("too_large", message);
}
