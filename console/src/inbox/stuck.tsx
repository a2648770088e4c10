import { useState } from "react";
import { Link } from "wouter";
import type { Overview, Row } from "../../../src/operations/console-replies.ts";
import { useMe, useWords } from "../app/reader.ts";
import { Button } from "../ui/controls.tsx";
import { Badge } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const STUCK_SHOWN = 3;

export function Stuck({ overview }: { overview: Overview }) {
  const { disputed, unknown, unclaimed, emptyRoles } = overview;
  const w = useWords("lists");
  const c = useWords("common");
  const { isAdmin } = useMe();
  const [all, setAll] = useState(false);
  const rows = [...disputed, ...unknown, ...unclaimed];
  const causeOf = ({ state }: Row) => (state === "unknown" ? c.states.unknown : w.noExecutor);
  if (rows.length + emptyRoles.length === 0) return null;
  return (
    <section className="card stuck" aria-label={w.stuck}>
      <h2>{w.stuck}</h2>
      <ul>
        {emptyRoles.map(({ role, waiting }) => (
          <li key={role}>
            <Badge tone="bad">{w.emptyRole}</Badge>
            <span>
              <Text>{w.emptyRoleHint(role, waiting)}</Text>{" "}
              {isAdmin && <Link href="/people">{w.addSomeone}</Link>}
            </span>
          </li>
        ))}
        {rows.slice(0, all ? undefined : STUCK_SHOWN).map((row) => (
          <li key={row.id}>
            <Badge tone="warn">{row.disputed ? w.disputed : causeOf(row)}</Badge>
            <Link href={`/actions/${row.id}`}>
              <Text>{`${row.summary} · ${row.agent}`}</Text>
            </Link>
          </li>
        ))}
      </ul>
      {!all && rows.length > STUCK_SHOWN && (
        <Button look="quiet" onPress={() => setAll(true)}>
          {c.showMore}
        </Button>
      )}
    </section>
  );
}
