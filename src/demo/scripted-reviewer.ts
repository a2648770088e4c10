import type { Action } from "../actions/action.ts";
import type { Api } from "../operations/api.ts";

/** Decides as a careful person would: no refund is larger than what the customer paid. */
export function reviewByScript(reviewer: Api, action: Action): Promise<Action> {
  const { id, revision, amount, facts } = action;
  const paid = facts?.paid;
  return amount && typeof paid === "number" && amount.minor <= Math.round(paid * 100)
    ? reviewer.approve(id, { revision })
    : reviewer.reject(id, { revision, reason: "This is more than the customer paid." });
}
