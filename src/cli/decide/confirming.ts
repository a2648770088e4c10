import { visible } from "../../messages/visible.ts";
import type { Ends, Preview } from "../../operations/api.ts";
import { card, type Row } from "../card.ts";
import { note } from "../output.ts";
import { ask, confirm } from "../questions.ts";

const names = { amount: "amount", target: "target", tool: "tool's name" };

export function endsView({ count, items }: Ends): string {
  const rows = items.map(({ id, summary, state, approvedBy }): Row => {
    const by = approvedBy.length > 0 ? `, approved by ${approvedBy.join(", ")}` : "";
    return [state, [summary, id + by]];
  });
  if (count > items.length) rows.push(["", `and ${count - items.length} more`]);
  return card(`This also ends ${count} other ${count === 1 ? "action" : "actions"}`, rows);
}

/** Shows what the gate would make of a vote, and asks. Returns what to send, or nothing for a no. */
export async function confirmVote(
  question: string,
  { signals, acceptance, ends }: Preview,
  accept: string | undefined,
): Promise<{ accept: string; seen: string } | undefined> {
  const rows = signals.map(({ flagged, text }): Row => [flagged ? "Flagged" : "Note", text]);
  if (rows.length > 0) note(card("Signals", rows));
  if (ends.count > 0) note(endsView(ends));
  const { seen } = ends;
  if (!acceptance || accept !== undefined) {
    return (await confirm(question)) ? { accept: accept ?? "", seen } : undefined;
  }
  note("This is flagged or needs several people, so a yes is not enough.");
  const what = `${names[acceptance.kind]} (${visible(acceptance.text)})`;
  const typed = await ask(`${question} Type its ${what}, or nothing to leave it: `);
  return typed ? { accept: typed, seen } : undefined;
}
