import { type ActionRecord, isDisputed } from "../actions/record.ts";
import { shownState } from "../actions/state.ts";
import type { Json } from "../json/value.ts";
import type { Reader } from "../policy/locale.ts";
import type { Situation } from "../words/en/next-step.ts";
import { words } from "../words/index.ts";
import { formatTime } from "./format.ts";
import { quoted } from "./reason.ts";
import { visible } from "./visible.ts";

const LONGEST_ARGS = 2000;

function situationOf({ state, decision, mode, ending, basis }: ActionRecord): Situation {
  if (isDisputed({ ending })) return "disputed";
  if (state === "pending" && mode === "suggest") return "suggested";
  if (state === "blocked" && !ending && basis.code === "invalid_arguments") return "malformed";
  return ending?.code === "changes_requested"
    ? "sentBack"
    : shownState(state, decision === "observe");
}

/** What the model should do next, and what its user should hear. `shown` is already masked. */
export function nextStep(
  action: ActionRecord,
  shown: { summary: string; why: string; args: Json },
  reader: Reader,
): { message: string; userMessage: string } {
  const say = words[reader.locale].nextStep;
  const { state, expiresAt = 0, routing, originalArgs } = action;
  const team = [...new Set(routing?.seats.map((seat) => seat.role))].join(say.and);
  const until = state === "pending" ? formatTime(expiresAt, reader) : "";
  const parts = { summary: shown.summary, why: shown.why, team, until };
  const [message, userMessage] = say.situations[situationOf(action)](parts);
  if (originalArgs === undefined) return { message, userMessage };

  const text = JSON.stringify(shown.args);
  const args = visible(text.length > LONGEST_ARGS ? `${text.slice(0, LONGEST_ARGS)}…` : text);
  const edited = say.edited(args, state === "succeeded") + quoted(action.editNote, reader.locale);
  return { message: `${message} ${edited}`, userMessage };
}
