import type { AppealRecord } from "../actions/appeal-record.ts";
import type { Appeal } from "../actions/appeal-view.ts";
import { isoTime } from "./view.ts";

/** Where an appeal stands. Its requester and its words are there only if `personal`. */
export function appealStatusOf(
  appeal: AppealRecord,
  personal: boolean,
): Omit<Appeal, "action" | "explanation" | "url"> {
  const { answer } = appeal;
  const words = personal ? appeal : undefined;
  return {
    state: answer?.outcome ?? "open",
    role: appeal.role,
    filedAt: isoTime(appeal.filedAt),
    answerBy: isoTime(appeal.answerBy),
    overdue: appeal.overdue ?? false,
    requester: words?.requester,
    reason: words?.reason,
    answer: answer && { by: answer.by, at: isoTime(answer.at), reason: words?.answer?.reason },
  };
}
