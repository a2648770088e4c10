import type { Action } from "../../actions/action.ts";
import { LARGEST_GROUP, totalsOf } from "../../actions/group.ts";
import type { GroupRow } from "../../actions/group-view.ts";
import { formatMoney } from "../../messages/format.ts";
import { layOut, textIn } from "../../messages/group-table.ts";
import { visible } from "../../messages/visible.ts";
import type { Api } from "../../operations/api.ts";
import { card, cellsOf, type Row } from "../card.ts";
import { localTime } from "./action-view.ts";

export async function rowsOf(api: Api, asks: readonly Action[]): Promise<GroupRow[]> {
  const rows: GroupRow[] = [];
  for (let from = 0; from < asks.length; from += LARGEST_GROUP) {
    const items = asks
      .slice(from, from + LARGEST_GROUP)
      .map(({ id, revision }) => ({ id, revision }));
    rows.push(...(await api.previewGroup({ items })));
  }
  return rows;
}

/** The asks of one run and tool: those that can be approved together, and then the others. */
export function groupView({ agent, run, tool, expiresAt }: Action, rows: readonly GroupRow[]) {
  const together = rows.filter(({ leftOut }) => !leftOut);
  const { shared, columns, notes } = layOut(together);
  const totals = totalsOf(together).map((total) => formatMoney(total, "en"));
  const heading = card(`${tool}: ${together.length} of ${rows.length} can be approved together`, [
    ["Agent", agent],
    ["Run", run],
    ["Total", totals.join(" + ") || undefined],
    ["Decide by", expiresAt ? localTime(expiresAt) : undefined],
    ["In each", shared.length > 0 ? shared.map(({ name, text }) => `${name}: ${text}`) : undefined],
    ["Note", notes.length > 0 ? notes : undefined],
  ]);
  const body = together.map((row) => [
    row.revision > 1 ? `${row.id}@${row.revision}` : row.id,
    ...columns.map((column) => textIn(row, column) ?? ""),
    row.notes.filter((note) => !notes.includes(note)).join(" "),
  ]);
  const headings = ["id", ...columns.map(({ name }) => name), "note"];
  const apart = rows.flatMap(({ id, summary, leftOut }) =>
    leftOut
      ? card(`${id}  left out`, [
          ["Summary", summary],
          ["Why", leftOut.message],
        ])
      : [],
  );
  return [heading, table(headings, body), ...apart].filter(Boolean).join("\n\n");
}

/** Cards, if it is wider than the terminal: a line that wrapped could pass for a row of its own. */
function table(headings: string[], body: string[][]): string {
  const used = [...headings.keys()].filter((at) => body.some((row) => row[at]));
  const lines = [headings, ...body].map((row) => used.map((at) => visible(row[at] ?? "")));
  const widths = used.map((_, at) => Math.max(...lines.map((row) => cellsOf(row[at] ?? ""))));
  const padded = (text: string, at: number) => text + " ".repeat((widths[at] ?? 0) - cellsOf(text));
  const drawn = lines.map((row) => row.map(padded).join("  ").trimEnd());
  const room = process.stdout.columns || process.stderr.columns || Infinity;
  if (drawn.every((line) => cellsOf(line) <= room)) return drawn.join("\n").trimEnd();
  const cards = body.map(([id = "", ...texts]) =>
    card(
      id,
      texts.map((text, at): Row => [headings[at + 1] ?? "", text || undefined]),
    ),
  );
  return cards.join("\n");
}
