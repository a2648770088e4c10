import type { Action } from "../actions/action.ts";
import type { Api, Report } from "../operations/api.ts";
import { hasCode } from "./retry.ts";

/** The gate reads JSON text as JSON, and so takes what has too many values, a NaN or half an emoji. */
export function asText(read: () => unknown): string | null {
  try {
    const value = read() ?? null;
    if (typeof value === "string") return value.toWellFormed();
    const plain = (_: string, part: unknown) => (typeof part === "bigint" ? String(part) : part);
    return value === null ? null : JSON.stringify(value, plain);
  } catch {
    return null;
  }
}

/** The outcome matters more than the result that came with it, so ever less of that is sent. */
export async function sendReport(api: Api, id: string, report: Report): Promise<Action> {
  for (const each of formsOf(report)) {
    try {
      return await api.report(id, each);
    } catch (error) {
      if (!hasCode(error, "too_large", "too_deep", "invalid_json", "store_full")) throw error;
    }
  }
  return api.report(id, { attempt: report.attempt, outcome: report.outcome, returned: null });
}

function* formsOf(report: Report): Iterable<Report> {
  yield report;
  const { result, returned, ...bare } = report;
  const text = asText(() => (returned === undefined ? result : returned));
  if (text === null) return;
  if (returned !== undefined && result !== undefined) yield { ...bare, result, returned: text };
  yield { ...bare, returned: text };
}
