import { useIsMutating } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import { Link } from "wouter";
import type { Action } from "../../../src/actions/action.ts";
import { isOpen } from "../../../src/actions/state.ts";
import type { ActionStatus, OpenedRevision } from "../../../src/operations/console-replies.ts";
import { childOf } from "../../../src/policy/field.ts";
import { Lines } from "../administration/lines.tsx";
import { useFormat, useWords } from "../app/reader.ts";
import { hasCode, useLive, useOnce } from "../app/server.ts";
import { noteMoves } from "../app/steady.ts";
import { currentTrail } from "../app/trail.ts";
import { Badges, StateBadge, TimeLeft } from "../ui/action-row.tsx";
import { Button } from "../ui/controls.tsx";
import { Card, Failed, Loading, Notice, Page, useTitle } from "../ui/page.tsx";
import { Shortened, Text } from "../ui/text.tsx";
import { AgentWords, Run, Signals, Timeline, Why } from "./background.tsx";
import { Call, Figures, Result } from "./call.tsx";
import { Decision } from "./decision.tsx";
import { Incident } from "./incident.tsx";
import { Origins } from "./origins.tsx";
import { Covered } from "./standing.tsx";

export function ActionPage({ id }: { id: string }) {
  const w = useWords("action");
  // What the person may vote on never changes under them. Only its status is live.
  const opened = useOnce("revision", id);
  const status = useLive("status", id);
  const action = opened.data?.action;
  const [first, setFirst] = useState<Action>();
  if (action && !first) setFirst(action);

  const row = status.data?.row;
  const isBehind =
    action &&
    row &&
    row.state !== "pending" &&
    (row.revision > action.revision || (!isOpen(row.state) && row.state !== action.state));
  const lacks = isBehind && `${row.revision} ${row.state}`;
  const { refetch } = opened;
  useEffect(() => {
    if (lacks) void refetch();
  }, [lacks, refetch]);

  const failed = opened.error ? opened : status;
  if (opened.data && status.data && first && !hasCode(failed.error, "not_found")) {
    return (
      <Review
        key={opened.data.action.revision}
        opened={opened.data}
        status={status.data}
        first={first}
        reload={refetch}
      >
        <Failed query={failed} />
      </Review>
    );
  }
  return failed.error ? (
    <Page title={w.cannotOpen}>
      <Failed query={failed} />
    </Page>
  ) : (
    <Loading />
  );
}

export interface Shown {
  opened: OpenedRevision;
  status: ActionStatus;
  /** As it was when the person came to the page. */
  first: Action;
  reload(): Promise<unknown>;
}

function Review({ children, ...shown }: Shown & { children: ReactNode }) {
  const { opened, status, first, reload } = shown;
  const { action } = opened;
  const { row } = status;
  const w = useWords("action");
  const c = useWords("common");
  const format = useFormat();
  const { shortened, context, openAll } = useShortened();
  const sending = useIsMutating() > 0;
  const trail = currentTrail();
  useTitle(row.summary);

  return (
    <div className="page review">
      <Link href={trail.back} className="back">
        <ArrowLeft />
        {c.pages[trail.list]}
      </Link>
      <header>
        <p className="meta">
          <StateBadge state={row.state} observed={row.observed} />
          <Badges row={row} />
          {row.state === "pending" && row.expiresAt !== undefined && (
            <TimeLeft until={row.expiresAt} />
          )}
        </p>
        <h1>
          <Text>{row.state === "pending" ? action.summary : row.summary}</Text>
        </h1>
        <p className="muted">
          {w.proposedBy}{" "}
          <strong>
            <Text>
              {String((action.change && childOf(action.args, "requestedBy")) ?? action.agent)}
            </Text>
          </strong>{" "}
          · <time>{format.time(action.createdAt)}</time>
        </p>
      </header>
      {children}
      {row.state !== "pending" && action.revision > first.revision && (
        <Notice tone="info" role="status">
          <Text>{w.changedSince(first.summary)}</Text>
        </Notice>
      )}
      {row.revision > action.revision && !sending && (
        <Notice tone="warn" role="alert" tools={<Button onPress={reload}>{w.showNew}</Button>}>
          {w.changed}
        </Notice>
      )}
      <div className="columns">
        <div className="stack">
          {action.erasedAt && <Notice tone="neutral">{w.erased}</Notice>}
          <Covered action={action} />
          <Signals signals={status.signals} />
          {opened.sections.map(({ heading, lines }) => (
            <Card key={heading} title={heading}>
              <Lines lines={lines} />
            </Card>
          ))}
          {!action.change && <Figures opened={opened} />}
          <Origins action={action} />
          {!action.change && (
            <Shortened value={context}>
              <Call opened={opened} mayReveal={row.state === "pending" && !row.obstacle} />
            </Shortened>
          )}
          <Result action={action} />
          <AgentWords action={action} />
        </div>
        <div className="stack side">
          <Decision {...shown} unread={shortened ? openAll : undefined} />
          <Why opened={opened} />
          <Incident status={status} />
        </div>
        <div className="stack">
          <Run status={status} />
          <Timeline status={status} />
        </div>
      </div>
    </div>
  );
}

function useShortened() {
  const [ids, setIds] = useState<readonly string[]>([]);
  const [all, setAll] = useState(false);
  const report = useCallback((id: string, shortened: boolean) => {
    setIds((known) => {
      if (known.includes(id) === shortened) return known;
      return shortened ? [...known, id] : known.filter((each) => each !== id);
    });
  }, []);
  const context = useMemo(() => ({ all, report }), [all, report]);
  const openAll = () => {
    document.querySelector(".shortened")?.scrollIntoView({ block: "center" });
    noteMoves();
    setAll(true);
  };
  return { shortened: ids.length > 0, context, openAll };
}
