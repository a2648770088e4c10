import type { GroupCell, GroupRow } from "../actions/group-view.ts";

export type Column = Pick<GroupCell, "of" | "name">;

export const columnKey = ({ of, name }: Column): string => `${of} ${name}`;

export function textIn({ cells }: GroupRow, { of, name }: Column): string | undefined {
  return cells.find((cell) => cell.of === of && cell.name === name)?.text;
}

/** Says once what all rows share, so that the table holds only what tells them apart. */
export function layOut(rows: readonly GroupRow[]) {
  const all = [
    ...new Map(rows.flatMap(({ cells }) => cells.map((c) => [columnKey(c), c]))).values(),
  ];
  const several = rows.length > 1;
  const shared = all.filter(
    (cell) => several && rows.every((row) => textIn(row, cell) === cell.text),
  );
  const columns: Column[] = all.filter((cell) => !shared.includes(cell));
  const notes = (rows[0]?.notes ?? []).filter((note) =>
    rows.every((row) => row.notes.includes(note)),
  );
  return { shared, columns, notes };
}
