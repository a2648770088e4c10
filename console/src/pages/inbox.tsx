import { CheckCheck, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { urgencies } from "../../../src/actions/state.ts";
import type { Overview, Row } from "../../../src/operations/console-replies.ts";
import { RejectDialog } from "../action/reject.tsx";
import { useKeys } from "../app/keys.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useLive, usePages } from "../app/server.ts";
import { ActionRow, TimeLeft } from "../ui/action-row.tsx";
import { Button, Checkbox, Select } from "../ui/controls.tsx";
import { Filter, Filters, ToolFilter } from "../ui/filters.tsx";
import { Badge, Empty, Loaded, More, Notice, Page } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const STUCK_SHOWN = 3;

export function Inbox() {
  const w = useWords("lists");
  const c = useWords("common");
  const format = useFormat();
  const { seesTenant } = useMe();
  const [q, setQ] = useState("");
  const [tool, setTool] = useState("");
  const [urgency, setUrgency] = useState("");
  const [scope, setScope] = useState<"mine" | "all">("mine");
  const overview = useLive("overview").data;
  const { query, items } = usePages("inbox", { q, tool, urgency, scope });
  // Each is kept as it was when picked, so that a bulk rejection binds to the revision that was seen.
  const [picked, setPicked] = useState<readonly Row[]>([]);
  const [rejecting, setRejecting] = useState<readonly Row[]>();
  const [skipped, setSkipped] = useState(0);
  const open = picked.filter(({ id }) => items.some((row) => row.id === id));

  // One request reads a bounded stretch, and a search of the inbox must cover all of it.
  const { hasNextPage, isFetching, fetchNextPage, isError } = query;
  const short = hasNextPage && !isFetching && !isError && items.length < 50;
  useEffect(() => {
    if (short) void fetchNextPage();
  }, [short, fetchNextPage]);
  useRowKeys();

  const lead = overview && w.waiting(overview.waiting, format.count(overview.waiting));
  return (
    <Page title={c.pages.inbox} lead={lead}>
      {overview && overview.freezes > 0 && (
        <Notice tone="info">
          {w.freezes(overview.freezes)} <Link href="/holds">{c.pages.holds}</Link>
        </Notice>
      )}
      {skipped > 0 && (
        <Notice tone="warn" role="alert">
          {w.skipped(skipped)}
        </Notice>
      )}
      <Filters label={w.search} onSearch={setQ}>
        {seesTenant && (
          <Select
            bare
            label={w.scope}
            value={scope}
            onChange={setScope}
            options={[
              ["mine", w.mine],
              ["all", w.everyone],
            ]}
          />
        )}
        <ToolFilter value={tool} onChange={setTool} />
        <Filter
          label={w.urgency}
          any={w.anyUrgency}
          value={urgency}
          onChange={setUrgency}
          options={urgencies.toReversed().map((each) => [each, c.urgencies[each]])}
        />
      </Filters>
      {overview && <Stuck overview={overview} />}
      <Loaded query={query}>
        {() =>
          items.length === 0 && !hasNextPage ? (
            q || tool || urgency ? (
              <Empty icon={SearchX} title={w.noMatch} />
            ) : (
              <Empty icon={CheckCheck} title={w.allClear} hint={w.allClearHint} />
            )
          ) : (
            <ul className="card rows waiting" aria-label={c.pages.inbox}>
              {items.map((row) => {
                const others = picked.filter(({ id }) => id !== row.id);
                const pick = (checked: boolean) => setPicked(checked ? [...others, row] : others);
                const mayReject = row.obstacle !== "no_role" && row.obstacle !== "acted_for";
                const box = mayReject ? (
                  <Checkbox
                    bare
                    label={w.select(row.summary)}
                    checked={others.length < picked.length}
                    onChange={pick}
                  />
                ) : (
                  <span className="checkbox" />
                );
                return (
                  <ActionRow key={row.id} row={row} start={box}>
                    {row.expiresAt !== undefined && <TimeLeft until={row.expiresAt} />}
                  </ActionRow>
                );
              })}
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
      {open.length > 0 && (
        <div className="selection">
          <strong>{w.selected(open.length)}</strong>
          <Button look="quiet" onPress={() => setPicked([])}>
            {w.clear}
          </Button>
          <Button look="danger" onPress={() => setRejecting(open)}>
            {w.rejectSelected}
          </Button>
        </div>
      )}
      {rejecting && (
        <BulkReject
          rows={rejecting}
          onSkipped={setSkipped}
          onClose={() => setRejecting(undefined)}
        />
      )}
    </Page>
  );
}

export function useRowKeys(): void {
  const move = (by: number) => () => {
    const links = [...document.querySelectorAll<HTMLElement>(".waiting .summary")];
    const at = links.findIndex((link) => link.closest(".row")?.contains(document.activeElement));
    links[Math.max(0, at + by)]?.focus();
  };
  const pick = () => document.activeElement?.closest(".row")?.querySelector("input")?.click();
  useKeys({ j: move(1), k: move(-1), x: pick });
}

function Stuck({ overview }: { overview: Overview }) {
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
              <Text>{row.summary}</Text>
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

function BulkReject({
  rows,
  onSkipped,
  onClose,
}: {
  rows: readonly Row[];
  onSkipped(count: number): void;
  onClose(): void;
}) {
  const w = useWords("lists");
  const [, navigate] = useLocation();
  async function send(body: object) {
    const { skipped, drill } = await call("rejectMany", body);
    onSkipped(skipped);
    // Whoever decides a drill is told, on its own page.
    if (drill) navigate(`/actions/${drill}`);
  }
  return <RejectDialog title={w.rejectMany(rows.length)} {...{ rows, send, onClose }} />;
}
