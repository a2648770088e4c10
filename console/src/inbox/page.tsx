import { CheckCheck, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { groupKey } from "../../../src/actions/group.ts";
import { urgencies } from "../../../src/actions/state.ts";
import { useAddress, useChoice } from "../app/address.ts";
import { useKeys } from "../app/keys.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { useLive, usePages } from "../app/server.ts";
import { noteMoves } from "../app/steady.ts";
import { OpenRow, usePlace } from "../app/trail.ts";
import { ActionRow, TimeLeft } from "../ui/action-row.tsx";
import { Checkbox } from "../ui/controls.tsx";
import { Filter, Filters, ToolFilter } from "../ui/filters.tsx";
import { Empty, Failed, Loaded, More, Notice, Page } from "../ui/page.tsx";
import { Named, Outcome } from "./approve.tsx";
import { GroupTable, Tick } from "./group.tsx";
import { cutsGroup, type Group, useGroups } from "./groups.ts";
import { type Report, Selection } from "./selection.tsx";
import { Stuck } from "./stuck.tsx";
import { mayTick, type Ticks, useTicks } from "./ticks.ts";

const FULL_PAGE = 50;

export function Inbox() {
  const w = useWords("lists");
  const c = useWords("common");
  const format = useFormat();
  const { seesTenant } = useMe();
  const [q, setQ] = useAddress("search", "q");
  const [tool, setTool] = useAddress("search", "tool");
  const [urgency, setUrgency] = useChoice("urgency", urgencies);
  const [scope, setScope] = useChoice("scope", ["all"]);
  const filters = { q, tool, urgency, scope };
  const survey = useLive("overview");
  const overview = survey.error ? undefined : survey.data;
  const { query, items } = usePages("inbox", filters);

  // One request reads a bounded stretch. A search must cover all of the inbox, and a group its end.
  const { hasNextPage, isFetching, fetchNextPage, isError } = query;
  const growing = hasNextPage && !isError && (items.length < FULL_PAGE || cutsGroup(items));
  const short = growing && !isFetching;
  useEffect(() => {
    if (short) void fetchNextPage();
  }, [short, fetchNextPage]);

  const { groups, tables } = useGroups(items, growing);
  const ticks = useTicks(items);
  const open = usePlace(
    "inbox",
    filters,
    groups.flat().map(({ id }) => id),
    query,
  );
  const [report, setReport] = useState<Report>();
  useEffect(() => {
    if (report) window.scrollTo(0, 0);
    noteMoves();
  }, [report]);

  const lead = overview && w.waiting(overview.waiting, format.count(overview.waiting));
  return (
    <Page title={c.pages.inbox} lead={lead}>
      {overview && overview.freezes > 0 && (
        <Notice tone="info">
          {w.freezes(overview.freezes)} <Link href="/holds">{c.pages.holds}</Link>
        </Notice>
      )}
      {report && "approval" in report && <Outcome outcome={report.approval} />}
      {report && "unrejected" in report && report.unrejected > 0 && (
        <Notice tone="warn" role="alert">
          {w.skipped(report.unrejected)}
        </Notice>
      )}
      <Named tone="warn" title={w.unticked} rows={ticks.changed} />
      <Filters
        label={w.search}
        search={q}
        onSearch={setQ}
        narrowed={Boolean(tool || urgency || scope)}
      >
        {seesTenant && (
          <Filter
            label={w.scope}
            any={w.mine}
            value={scope}
            onChange={setScope}
            options={[["all", w.everyone]]}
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
      {!query.error && <Failed query={tables.error ? tables : survey} />}
      <Loaded query={query}>
        {() =>
          items.length > 0 || hasNextPage ? (
            <OpenRow value={open}>
              <Waiting {...{ groups, ticks }} partial={hasNextPage || Boolean(q || urgency)} />
            </OpenRow>
          ) : q || tool || urgency ? (
            <Empty icon={SearchX} title={w.noMatch} />
          ) : (
            <Empty icon={CheckCheck} title={w.allClear} hint={w.allClearHint} />
          )
        }
      </Loaded>
      <More query={query} />
      <Selection {...{ groups, ticks, open }} onReport={setReport} />
    </Page>
  );
}

interface WaitingProps {
  groups: readonly Group[];
  ticks: Ticks;
  partial: boolean;
}

function Waiting({ groups, ticks, partial }: WaitingProps) {
  const w = useWords("lists");
  const c = useWords("common");
  const tickable = groups.flat().filter(mayTick);
  const all = tickable.every(ticks.has);
  useKeys({ "*": () => ticks.set(tickable, !all) });

  // Neighbours that are in no group share one card.
  const cards: { grouped: boolean; lines: Group }[] = [];
  for (const lines of groups) {
    const [grouped, before] = [lines.length > 1, cards.at(-1)];
    if (grouped || !before || before.grouped) cards.push({ grouped, lines });
    else before.lines = [...before.lines, ...lines];
  }
  return (
    <>
      {tickable.length > 1 && (
        <div className="select-all">
          <Checkbox
            label={w.selectAll(tickable.length)}
            checked={all}
            onChange={(ticked) => ticks.set(tickable, ticked)}
          />
        </div>
      )}
      {[...cards.entries()].map(([at, { grouped, lines }]) =>
        grouped ? (
          <GroupTable key={groupKey(lines[0])} group={lines} {...{ ticks, partial }} />
        ) : (
          <ul key={at} className="card rows waiting" aria-label={c.pages.inbox}>
            {lines.map((row) => (
              <ActionRow key={row.id} row={row} start={<Tick row={row} ticks={ticks} />}>
                {row.expiresAt !== undefined && <TimeLeft until={row.expiresAt} />}
              </ActionRow>
            ))}
          </ul>
        ),
      )}
    </>
  );
}
