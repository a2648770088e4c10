import type { Action } from "../actions/action.ts";
import type { Api } from "../operations/api.ts";

/** Decides as a careful person would: by where an account came from, and what a customer paid. */
export function reviewByScript(reviewer: Api, action: Action): Promise<Action> {
  const { id, revision, amount, facts } = action;
  if (action.origins?.some(({ flagged }) => flagged)) {
    return reviewer.reject(id, { revision, reason: "We have never paid this account." });
  }
  const paid = facts?.paid;
  return amount && typeof paid === "number" && amount.minor <= Math.round(paid * 100)
    ? reviewer.approve(id, { revision })
    : reviewer.reject(id, { revision, reason: "This is more than the customer paid." });
}
