import { Radio, SearchX } from "lucide-react";
import { states } from "../../../src/actions/state.ts";
import type { Row } from "../../../src/operations/console-replies.ts";
import { StopButton } from "../action/refuse.tsx";
import { useAddress, useChoice } from "../app/address.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { useLive, usePages } from "../app/server.ts";
import { OpenRow, usePlace } from "../app/trail.ts";
import { ActionRow, StateBadge } from "../ui/action-row.tsx";
import { Filter, Filters, ToolFilter } from "../ui/filters.tsx";
import { Badge, Empty, Loaded, More, NoneInScope, Page } from "../ui/page.tsx";

export function History() {
  const w = useWords("lists");
  const c = useWords("common");
  const format = useFormat();
  const [q, setQ] = useAddress("search", "q");
  const [tool, setTool] = useAddress("search", "tool");
  const [state, setState] = useChoice("state", states);
  const filters = { q, tool, state };
  const { query, items } = usePages("history", filters);
  const open = usePlace(
    "history",
    filters,
    items.map(({ id }) => id),
    query,
  );
  return (
    <Page title={c.pages.history} lead={w.historyLead}>
      <Filters label={w.search} search={q} onSearch={setQ} narrowed={Boolean(tool || state)}>
        <ToolFilter value={tool} onChange={setTool} />
        <Filter
          label={w.state}
          any={w.anyState}
          value={state}
          onChange={setState}
          options={states.map((each) => [each, c.states[each]])}
        />
      </Filters>
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty icon={SearchX} title={query.hasNextPage ? w.noMatchYet : w.noMatch} />
          ) : (
            <ul className="card rows waiting">
              <OpenRow value={open}>
                {items.map((row) => (
                  <ActionRow key={row.id} row={row}>
                    <StateBadge state={row.state} observed={row.observed} />
                    <time>{format.time(row.createdAt)}</time>
                  </ActionRow>
                ))}
              </OpenRow>
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}

/** What agents are doing now, for a watcher who may need to stop it. */
export function Live() {
  const w = useWords("lists");
  const c = useWords("common");
  const { locale, timeZone } = useFormat();
  const { seesTenant } = useMe();
  const running = usePages("history", { state: "running" });
  const latest = useLive("history");
  const clock = new Intl.DateTimeFormat(locale, {
    timeZone,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    second: "2-digit",
  });
  const line = (row: Row) => {
    const stoppable = row.mayStop && row.state !== "pending";
    return (
      <ActionRow key={row.id} row={row}>
        {stoppable &&
          (row.stopped ? <Badge tone="warn">{w.stopping}</Badge> : <StopButton row={row} />)}
        <StateBadge state={row.state} observed={row.observed} />
        <time>{clock.format(row.createdAt)}</time>
      </ActionRow>
    );
  };
  return (
    <Page title={c.pages.live} lead={w.liveLead}>
      <h2 className={running.items.length > 0 ? "pulse" : undefined}>{w.runningNow}</h2>
      <Loaded query={running.query}>
        {() =>
          running.items.length > 0 || running.query.hasNextPage ? (
            <ul className="card rows" aria-label={w.runningNow}>
              {running.items.map(line)}
            </ul>
          ) : (
            <NoneInScope icon={Radio} title={w.nothingRuns} own={w.nothingOfYoursRuns} />
          )
        }
      </Loaded>
      <More query={running.query} />
      <h2>{w.latest}</h2>
      <Loaded query={latest}>
        {({ items, next }) => {
          const rest = items.filter(({ state }) => state !== "running");
          return rest.length > 0 ? (
            <ul className="card rows" aria-label={w.latest}>
              {rest.map(line)}
            </ul>
          ) : (
            <p className="muted">
              {seesTenant && items.length === 0 && !next ? w.nothingYet : w.nothingElse}
            </p>
          );
        }}
      </Loaded>
    </Page>
  );
}
