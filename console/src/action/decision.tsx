import { ArrowRight, Check, CircleDashed, History, Pencil, UnfoldVertical } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { shownState } from "../../../src/actions/state.ts";
import { useKeys } from "../app/keys.ts";
import { answer } from "../app/passkey.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange } from "../app/server.ts";
import { noteMoves } from "../app/steady.ts";
import { currentTrail, nextIn } from "../app/trail.ts";
import { stateTones, TimeLeft } from "../ui/action-row.tsx";
import { Button } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Card, Notice, Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { useAcceptance } from "./accept.tsx";
import { Signals } from "./background.tsx";
import { DrillNotice, wasDrill } from "./drill.tsx";
import { EditDialog } from "./edit.tsx";
import type { Shown } from "./page.tsx";
import { PasskeyNeeded } from "./passkey.tsx";
import { ChangesDialog, ResolveDialog, StopButton } from "./refuse.tsx";
import { RejectDialog } from "./reject.tsx";
import { Offer, StandingDialog, Stands } from "./standing.tsx";

/** `unread` is set while part of the call is shortened, and opens it. */
type Props = Shown & { unread: (() => void) | undefined };

export function Decision(props: Props) {
  const { opened, status, first } = props;
  const { row, votes, seats, frozen } = status;
  const w = useWords("deciding");
  const format = useFormat();
  const { email } = useMe();
  const { decided } = useWords("lists");
  const [resolving, setResolving] = useState(false);
  const [, navigate] = useLocation();
  const pending = row.state === "pending";
  const mayVote = pending && !row.obstacle && row.revision === opened.action.revision;
  const a = useWords("administration");
  const withdraw = useChange(() => call("cancel", row.id, {}));
  const next = useChange(async () => {
    const trail = currentTrail();
    const id = await nextIn(trail, row);
    if (id === undefined) return navigate(trail.back);
    const order = [...new Set([...trail.order, row.id, id])];
    navigate(`/actions/${id}`, { state: { trail: { ...trail, order } } });
  });
  useEffect(() => {
    if (!mayVote) window.scrollTo(0, 0);
    noteMoves();
  }, [mayVote]);
  useKeys({ n: () => next.mutate() });
  // From the log, since the reply to a vote that counted may have been lost.
  const acted = status.timeline.some(
    ({ by, event }) => by === email && event !== "command.refused",
  );
  const overruled = ["rejected", "expired", "cancelled", "blocked"].includes(row.state);
  const explains = status.reason.message !== opened.action.basis.message;

  return (
    <Card
      look={mayVote ? "decision" : "decision closed"}
      title={pending ? w.decision : w.outcome}
      tools={pending && row.expiresAt !== undefined && <TimeLeft until={row.expiresAt} />}
    >
      {pending && row.expiresAt !== undefined && (
        <p className="muted">{w.deadline(format.time(row.expiresAt))}</p>
      )}
      {wasDrill(status.reason) && <DrillNotice reason={status.reason} />}
      {row.state !== "pending" && !wasDrill(status.reason) && (
        <Notice tone={row.disputed ? "warn" : stateTones[row.state]} role="status">
          <strong>
            {row.disputed ? w.disputed : w.outcomes[shownState(row.state, row.observed)]}
          </strong>{" "}
          {explains && <Text>{status.reason.message}</Text>}
          {row.state === "rejected" && row.decided && (
            <p>
              <Text>{decided[row.decided.how](row.decided.by.join(", "))}</Text>
            </p>
          )}
          {first.state === "pending" && !acted && <p>{w.settledMeanwhile}</p>}
        </Notice>
      )}
      {votes.length + seats.length > 0 && (
        <ul className="votes" aria-label={w.votes}>
          {votes.map(({ by, at, reason }) => (
            <li key={by} className={overruled ? undefined : "cast"}>
              {overruled ? <History /> : <Check />}
              <span>
                <Text>{overruled ? w.approvedEarlier(by) : by}</Text>
                <small>{format.time(at)}</small>
                {reason && (
                  <q className="said">
                    <Text>{reason}</Text>
                  </q>
                )}
              </span>
            </li>
          ))}
          {[...seats.entries()].map(([at, { roles, nobody }]) => (
            <li key={at}>
              <CircleDashed />
              <span>
                {w.waitingFor}{" "}
                <strong>
                  <Text>{roles.join(w.or)}</Text>
                </strong>{" "}
                {nobody && <Badge tone="bad">{w.nobody}</Badge>}
              </span>
            </li>
          ))}
        </ul>
      )}
      <Stands status={status} />
      {row.stopped && row.state === "running" && <Notice tone="info">{w.stopping}</Notice>}
      {frozen && row.mayStop && <Notice tone="info">{w.frozen}</Notice>}
      {row.obstacle && (
        <Notice tone="neutral" role="status">
          {w.obstacles[row.obstacle]}
        </Notice>
      )}
      {mayVote ? (
        <Votes {...props} />
      ) : (
        <div className="bar">
          {(row.state === "unknown" || row.disputed) && status.mayOversee && (
            <Button look="primary" onPress={() => setResolving(true)}>
              {w.resolve}
            </Button>
          )}
          {!pending && row.mayStop && !row.stopped && <StopButton row={row} />}
          {pending && row.obstacle === "author" && row.mayStop && (
            <Button isPending={withdraw.isPending} onPress={() => withdraw.mutate()}>
              {a.withdraw}
            </Button>
          )}
          <Button icon={ArrowRight} onPress={() => next.mutate()}>
            {w.next}
          </Button>
        </div>
      )}
      <Problem error={next.error ?? withdraw.error} />
      {resolving && <ResolveDialog row={row} onClose={() => setResolving(false)} />}
    </Card>
  );
}

function Votes({ opened, status, reload, unread }: Props) {
  const w = useWords("deciding");
  const { id, revision, summary, mode, change } = opened.action;
  const byHand = mode === "suggest";
  const [dialog, setDialog] = useState<"accept" | "edit" | "reject" | "changes" | "standing">();
  const close = () => setDialog(undefined);
  const main = useRef<HTMLButtonElement>(null);
  const acceptance = useAcceptance(status.acceptance);

  /** Every vote names the revision on the screen, so the gate refuses it if that is no longer true. */
  async function send(
    vote: "approve" | "approveSigned" | "markDone" | "edit" | "reject" | "requestChanges",
    body: object,
  ) {
    await call(vote, id, { ...body, revision });
  }
  async function approve() {
    const accept = acceptance.typed;
    if (!status.passkey) return send(byHand ? "markDone" : "approve", { accept });
    const challenge = await call("approvalChallenge", id, { revision });
    return send("approveSigned", { accept, answer: await answer(challenge) });
  }
  const quick = useChange(approve);
  // No single key approves: this one only moves to the button.
  useKeys({
    a: () => main.current?.focus(),
    e: unread ?? (() => change || setDialog("edit")),
    r: () => setDialog("reject"),
    c: () => setDialog("changes"),
  });
  const flagged = status.signals.filter((signal) => signal.flagged);
  const label = byHand ? w.didThis : w.approve;

  return (
    <>
      {unread && <Notice tone="warn">{w.readFirstHint}</Notice>}
      {status.passkey && <PasskeyNeeded />}
      <div className="bar vote">
        {unread ? (
          <Button key="read" ref={main} icon={UnfoldVertical} onPress={unread}>
            {w.readFirst}
          </Button>
        ) : (
          <Button
            key="approve"
            ref={main}
            look="primary"
            icon={Check}
            isPending={quick.isPending}
            onPress={() => (status.acceptance ? setDialog("accept") : quick.mutate())}
          >
            {status.acceptance ? `${label}…` : label}
          </Button>
        )}
        {!change && (
          <Button icon={Pencil} isDisabled={unread !== undefined} onPress={() => setDialog("edit")}>
            {w.edit}
          </Button>
        )}
        <Button look="wary" onPress={() => setDialog("reject")}>
          {byHand ? w.decline : w.reject}
        </Button>
        <Button onPress={() => setDialog("changes")}>{w.requestChanges}</Button>
        <Problem error={quick.error} />
      </div>
      {status.standing && !unread && (
        <Offer offer={status.standing} onPress={() => setDialog("standing")} />
      )}
      <div className="lesser">{change ? null : <StopButton row={status.row} quiet />}</div>
      {dialog === "accept" && (
        <FormDialog
          title={w.confirm}
          submit={label}
          onClose={close}
          send={async () => (acceptance.check() ? approve() : "stay")}
        >
          <p className="restated">
            <Text>{summary}</Text>
          </p>
          <Signals signals={flagged} />
          {status.row.quorum > 1 && <p className="muted">{w.needsSeveral(status.row.quorum)}</p>}
          {acceptance.field}
        </FormDialog>
      )}
      {dialog === "standing" && status.standing && (
        <StandingDialog
          offer={status.standing}
          summary={summary}
          onClose={close}
          send={async (standing) =>
            acceptance.check() ? send("approve", { accept: acceptance.typed, standing }) : "stay"
          }
        >
          <Signals signals={flagged} />
          {acceptance.field}
        </StandingDialog>
      )}
      {dialog === "edit" && (
        <EditDialog
          opened={opened}
          onClose={close}
          send={(body) => send("edit", body).then(reload)}
        />
      )}
      {dialog === "changes" && (
        <ChangesDialog
          summary={summary}
          onClose={close}
          send={(body) => send("requestChanges", body)}
        />
      )}
      {dialog === "reject" && (
        <RejectDialog
          rows={[status.row]}
          title={byHand ? w.decline : w.reject}
          onClose={close}
          send={({ picked: _, ...body }) => send("reject", body)}
        />
      )}
    </>
  );
}
