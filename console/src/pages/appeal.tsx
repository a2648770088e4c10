import { ArrowLeft } from "lucide-react";
import { type FormEvent, useEffect, useState } from "react";
import { Link } from "wouter";
import type { Appeal, Explanation } from "../../../src/actions/appeal-view.ts";
import { LONGEST_REASON } from "../action/refuse.tsx";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange, useLive, useOnce } from "../app/server.ts";
import { Button, Choices, Field } from "../ui/controls.tsx";
import { Badge, Card, Loading, Notice, Page, Problem, useTitle } from "../ui/page.tsx";
import { LongText, Text } from "../ui/text.tsx";
import { AppealBadges } from "./appeals.tsx";

export function AppealPage({ id }: { id: string }) {
  const w = useWords("appeals");
  // Each read is audited, so the page reads again only when someone has answered.
  const { data, error, refetch } = useOnce("getAppeal", id);
  const timeline = useLive("status", id).data?.timeline ?? [];
  const isBehind =
    data?.state === "open" && timeline.some(({ event }) => event === "action.appeal_answered");
  useEffect(() => {
    if (isBehind) void refetch();
  }, [isBehind, refetch]);
  if (data) return <AppealDetails appeal={data} reload={refetch} />;
  return error ? (
    <Page title={w.cannotOpen}>
      <Problem error={error} />
    </Page>
  ) : (
    <Loading />
  );
}

interface Shown {
  appeal: Appeal;
  reload(): Promise<unknown>;
}

function AppealDetails(shown: Shown) {
  const { appeal } = shown;
  const { action, requester, reason, explanation } = appeal;
  const w = useWords("appeals");
  const c = useWords("common");
  const format = useFormat();
  useTitle(c.pages.appeals);
  return (
    <div className="page review">
      <Link href="/appeals" className="back">
        <ArrowLeft />
        {c.pages.appeals}
      </Link>
      <header>
        <p className="meta">
          <AppealBadges appeal={appeal} />
        </p>
        <h1>
          <Text>{action.summary}</Text>
        </h1>
        <p className="muted">
          {w.filed(format.time(appeal.filedAt))} · {w.answerBy(format.time(appeal.answerBy))}
        </p>
      </header>
      <div className="columns">
        <div className="stack">
          <Card title={w.request} lead={requester === undefined ? w.erased : undefined}>
            {requester !== undefined && (
              <>
                <p>
                  {w.requestFrom}{" "}
                  <strong>
                    <Text>{requester}</Text>
                  </strong>
                </p>
                {reason ? <Quote text={reason} /> : <p className="muted">{w.noWords}</p>}
              </>
            )}
          </Card>
          {explanation && <Explained id={action.id} {...explanation} />}
        </div>
        <div className="stack side">
          <Answer {...shown} />
        </div>
      </div>
    </div>
  );
}

function Quote({ text }: { text: string }) {
  return (
    <blockquote>
      <LongText>{text}</LongText>
    </blockquote>
  );
}

function Explained({ id, decision, why, inputs, rules }: Explanation & { id: string }) {
  const w = useWords("appeals");
  return (
    <>
      <Card title={w.decision}>
        <p>
          <strong>{decision}</strong>
        </p>
        <p>
          <Text>{why}</Text>
        </p>
        <p>
          <Link href={`/actions/${id}`}>{w.seeAction}</Link>
        </p>
      </Card>
      {inputs.length > 0 && (
        <Card title={w.inputs}>
          <dl className="pairs">
            {inputs.map(({ name, value }) => (
              <div key={`${name} ${value}`}>
                <dt>
                  <LongText>{name}</LongText>
                </dt>
                <dd>
                  <LongText>{value}</LongText>
                </dd>
              </div>
            ))}
          </dl>
        </Card>
      )}
      {rules.length > 0 && (
        <Card title={w.rules} lead={w.rulesLead}>
          <ul className="stack">
            {rules.map(({ text, decided }) => (
              <li key={text} className={decided ? undefined : "muted"}>
                <Text>{text}</Text> {decided && <Badge tone="info">{w.decided}</Badge>}
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function Answer({ appeal, reload }: Shown) {
  const w = useWords("appeals");
  const format = useFormat();
  const { email, roles } = useMe();
  const [outcome, setOutcome] = useState<"upheld" | "overturned" | "">("");
  const [reason, setReason] = useState("");
  const send = useChange(() =>
    call("answerAppeal", appeal.action.id, { outcome, reason }).finally(reload),
  );
  const { answer, state, role, requester, action } = appeal;

  if (answer) {
    return (
      <Card title={w.answer} lead={`${answer.by} · ${format.time(answer.at)}`}>
        <Problem error={send.error} />
        <p role="status">
          <strong>{w.states[state]}</strong>
        </p>
        {answer.reason && <Quote text={answer.reason} />}
        {state === "overturned" && <Notice tone="info">{w.putRight}</Notice>}
      </Card>
    );
  }
  if (!roles.includes(role)) return <Notice tone="neutral">{w.needsRole(role)}</Notice>;
  if (email === requester || email === action.user) {
    return <Notice tone="neutral">{w.isParty}</Notice>;
  }
  if (appeal.causedByYou) return <Notice tone="neutral">{w.causedByYou}</Notice>;

  const ready = outcome !== "" && reason.trim() !== "";
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (ready) send.mutate();
  };
  return (
    <Card title={w.yourAnswer} lead={w.runsNothing}>
      <form className="stack" onSubmit={submit}>
        <Choices
          label={w.yourAnswer}
          value={outcome}
          onChange={setOutcome}
          options={[
            ["upheld", w.outcomes.upheld, w.outcomeHints.upheld],
            ["overturned", w.outcomes.overturned, w.outcomeHints.overturned],
          ]}
        />
        <Field
          label={w.reason}
          hint={w.reasonHint}
          lines={4}
          maxLength={LONGEST_REASON}
          value={reason}
          onChange={setReason}
        />
        <Problem error={send.error} />
        <Button type="submit" look="primary" isDisabled={!ready} isPending={send.isPending}>
          {w.record}
        </Button>
      </form>
    </Card>
  );
}
