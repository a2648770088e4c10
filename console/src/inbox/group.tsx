import { ChevronRight, TriangleAlert } from "lucide-react";
import { totalsOf } from "../../../src/actions/group.ts";
import { type Column, columnKey, layOut, textIn } from "../../../src/messages/group-table.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { Badges, RowLink, TimeLeft } from "../ui/action-row.tsx";
import { Checkbox } from "../ui/controls.tsx";
import { Text } from "../ui/text.tsx";
import { type Group, type Line, mayJoin, mustOpen } from "./groups.ts";
import { useStacked } from "./stacked.ts";
import { mayTick, type Ticks } from "./ticks.ts";

export function useTotals() {
  const format = useFormat();
  return (lines: readonly Line[]) => totalsOf(lines).map(format.money).join(" + ");
}

export function Tick({ row, ticks }: { row: Line; ticks: Ticks }) {
  const w = useWords("lists");
  if (!mayTick(row)) return <span className="checkbox" />;
  const onChange = (ticked: boolean) => ticks.set([row], ticked);
  return (
    <Checkbox bare label={w.select(row.summary)} checked={ticks.has(row)} onChange={onChange} />
  );
}

interface TableProps {
  group: Group;
  ticks: Ticks;
  /** A filter or the end of the list may keep some of its asks out. */
  partial: boolean;
}

/** The asks of one run and tool, as a table of what tells them apart. */
export function GroupTable({ group, ticks, partial }: TableProps) {
  const w = useWords("groups");
  const totals = useTotals();
  const [{ tool, agent, run = "" }] = group;
  const together = group.filter(mayJoin);
  const apart = group.filter(mustOpen).length;
  const layout = layOut(group.flatMap(({ table }) => table ?? []));
  const { shared, columns, notes } = layout;
  const look = useStacked(columns.length) ? "card group waiting stacked" : "card group waiting";
  return (
    <section className={look} aria-label={w.name(tool, run)}>
      <header className="stack tight">
        <div className="heading">
          <h2>
            <Text>{w.title(group.length, tool)}</Text>
          </h2>
          <strong>{totals(group)}</strong>
        </div>
        <p className="meta">
          <Text>{`${agent} · ${run}`}</Text>
          <TimeLeft until={Math.min(...group.map(({ expiresAt = Infinity }) => expiresAt))} />
        </p>
        {partial && <p className="meta">{w.partial}</p>}
        {shared.length + notes.length > 0 && (
          <ul className="meta">
            <li>{w.inEach}</li>
            {[...shared.map(({ name, text }) => `${name}: ${text}`), ...notes].map((text) => (
              <li key={text} className="badge neutral">
                <Text>{text}</Text>
              </li>
            ))}
          </ul>
        )}
        {together.length > 0 && (
          <Checkbox
            label={w.selectThese(together.length)}
            hint={apart > 0 ? w.mustOpen(apart) : undefined}
            checked={together.every(ticks.has)}
            onChange={(ticked) => ticks.set(together, ticked)}
          />
        )}
      </header>
      <table>
        <thead>
          <tr>
            <td />
            {columns.map((column) => (
              <th key={columnKey(column)} scope="col">
                <Text>{column.name}</Text>
              </th>
            ))}
            <td />
          </tr>
        </thead>
        {group.map((line) => (
          <TableRow key={line.id} {...{ line, columns, ticks }} said={notes} />
        ))}
      </table>
    </section>
  );
}

interface RowProps {
  line: Line;
  columns: readonly Column[];
  /** The notes that stand above the table. */
  said: readonly string[];
  ticks: Ticks;
}

function TableRow({ line, columns, said, ticks }: RowProps) {
  const w = useWords("groups");
  const { table, summary, urgency } = line;
  const notes = table?.notes.filter((note) => !said.includes(note)) ?? [];
  const span = Math.max(columns.length, 1);
  return (
    <tbody className={table?.leftOut ? "line apart" : "line"}>
      <tr>
        <td>
          <Tick row={line} ticks={ticks} />
        </td>
        {table && columns.length > 0 ? (
          columns.map((column) => {
            const text = textIn(table, column);
            return (
              <td key={columnKey(column)} className={`cell ${column.of}`}>
                {text !== undefined && (
                  <>
                    <small>
                      <Text>{column.name}</Text>
                    </small>
                    <Text>{text}</Text>
                  </>
                )}
              </td>
            );
          })
        ) : (
          <td className="cell" colSpan={span}>
            <Text>{summary}</Text>
          </td>
        )}
        <td>
          <RowLink id={line.id}>
            <span className="unseen">
              <Text>{summary}</Text>
            </span>
            <ChevronRight />
          </RowLink>
        </td>
      </tr>
      {(table?.leftOut || notes.length > 0 || urgency !== "normal") && (
        <tr className="remarks">
          <td />
          <td colSpan={span + 1}>
            {table?.leftOut && (
              <p className="why">
                <TriangleAlert />
                <Text>{`${mustOpen(line) ? `${w.openIt} ` : ""}${table.leftOut.message}`}</Text>
              </p>
            )}
            <p className="meta">
              <Badges row={line} />
              <Text>{notes.join(" ")}</Text>
            </p>
          </td>
        </tr>
      )}
    </tbody>
  );
}
