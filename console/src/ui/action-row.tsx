import {
  Banknote,
  BookOpen,
  FilePen,
  Gavel,
  type LucideIcon,
  Mail,
  Server,
  Trash2,
  UserCog,
  Wrench,
} from "lucide-react";
import { type ReactNode, use } from "react";
import { Link } from "wouter";
import { type State, shownState } from "../../../src/actions/state.ts";
import type { Row } from "../../../src/operations/console-replies.ts";
import { useFormat, useNow, useWords } from "../app/reader.ts";
import { OpenRow } from "../app/trail.ts";
import { Badge, type Tone } from "./page.tsx";
import { Text } from "./text.tsx";

const SOON_MS = 15 * 60_000;

const classIcons = new Map<string | undefined, LucideIcon>([
  ["read", BookOpen],
  ["draft", FilePen],
  ["write-internal", FilePen],
  ["write-external", Mail],
  ["money", Banknote],
  ["identity", UserCog],
  ["production", Server],
  ["destructive", Trash2],
  ["legal", Gavel],
]);

export const stateTones: Record<State, Tone> = {
  pending: "warn",
  approved: "info",
  running: "info",
  succeeded: "good",
  handled: "good",
  failed: "bad",
  unknown: "warn",
  blocked: "bad",
  rejected: "bad",
  expired: "neutral",
  cancelled: "neutral",
};

export function StateBadge({ state, observed = false }: { state: State; observed?: boolean }) {
  const { states } = useWords("common");
  return <Badge tone={stateTones[state]}>{states[shownState(state, observed)]}</Badge>;
}

/** What sets an action apart from the ordinary one. */
export function Badges({ row }: { row: Row }) {
  const w = useWords("common");
  const { state, urgency, mode, quorum, votes, obstacle } = row;
  const pending = state === "pending";
  return (
    <>
      {pending && urgency !== "normal" && (
        <Badge tone={urgency === "low" ? "neutral" : urgency === "high" ? "warn" : "bad"}>
          {w.urgencies[urgency]}
        </Badge>
      )}
      {row.observed && <Badge tone="warn">{w.observed}</Badge>}
      {mode !== "approve" && <Badge tone="info">{w.modes[mode]}</Badge>}
      {pending && quorum > 1 && <Badge>{w.approvals(votes, quorum)}</Badge>}
      {obstacle === "voted" && <Badge tone="good">{w.youApproved}</Badge>}
    </>
  );
}

/** `3 h 58 min`, and seconds only in the last minute. */
function brief(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min` : `${Math.max(0, Math.floor(ms / 1000))} s`;
}

export function TimeLeft({ until }: { until: number }) {
  const left = until - useNow(1000);
  const title = useFormat().time(until);
  return (
    <time className={left < SOON_MS ? "soon" : undefined} title={title}>
      {useWords("common").left(brief(left))}
    </time>
  );
}

export function RowLink({ id, children }: { id: string; children: ReactNode }) {
  const open = use(OpenRow);
  return (
    <Link
      href={`/actions/${id}`}
      className="summary"
      onClick={(event) => {
        if (!open) return;
        event.preventDefault();
        open(id);
      }}
    >
      {children}
    </Link>
  );
}

export function ActionRow({
  row,
  start,
  children,
}: {
  row: Row;
  start?: ReactNode;
  children?: ReactNode;
}) {
  const w = useWords("lists");
  const { decided } = row;
  const Icon = classIcons.get(row.class) ?? Wrench;
  return (
    <li className="row">
      {start}
      <span className="glyph">
        <Icon />
      </span>
      <div className="about">
        <RowLink id={row.id}>
          <Text>{row.summary}</Text>
        </RowLink>
        <p className="meta">
          <Text>{row.run ? `${row.agent} · ${row.run}` : row.agent}</Text>
          <Badges row={row} />
        </p>
        {decided && (
          <p className="meta">
            <Text>{w.decided[decided.how](decided.by.join(", "))}</Text>
          </p>
        )}
      </div>
      <div className="end">{children}</div>
    </li>
  );
}
