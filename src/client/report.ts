import type { Action } from "../actions/action.ts";
import type { Api, Report } from "../operations/api.ts";
import { hasCode } from "./retry.ts";

/** The outcome matters more than the result, and that more than what the run would learn from it. */
export function sendReport(api: Api, id: string, report: Report): Promise<Action> {
  return api.report(id, report).catch((error) => {
    if (!hasCode(error, "too_large", "too_deep", "invalid_json", "store_full")) throw error;
    const { attempt, outcome, result, returned = null } = report;
    if (returned !== null) return sendReport(api, id, { attempt, outcome, result, returned: null });
    return api.report(id, { attempt, outcome, returned });
  });
}
