import { useState } from "react";
import { Link } from "wouter";
import { LARGEST_GROUP, totalsOf } from "../../../src/actions/group.ts";
import type { GroupOutcome } from "../../../src/actions/group-view.ts";
import { readAmount } from "../../../src/messages/amount.ts";
import { wasDrill } from "../action/drill.tsx";
import { useFormat, useWords } from "../app/reader.ts";
import { call } from "../app/server.ts";
import { Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { type Line, mayJoin } from "./groups.ts";

const COUNT = "count";

interface ApproveProps {
  /** The ticked rows of one group, as they were when the dialog opened. */
  ticked: readonly Line[];
  /** How many are ticked outside this group. */
  elsewhere: number;
  onDone(sent: readonly Line[], outcome: GroupOutcome): void;
  onClose(): void;
}

export function ApproveDialog({ ticked, elsewhere, onDone, onClose }: ApproveProps) {
  const w = useWords("groups");
  const { mismatch, amountProblems } = useWords("deciding");
  const format = useFormat();
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [tried, setTried] = useState(false);
  const lines = ticked.filter(mayJoin).slice(0, LARGEST_GROUP);
  const apart = ticked.filter(({ table }) => table?.leftOut);
  const later = ticked.length - lines.length - apart.length;

  const fields = totalsOf(lines).map((total) => {
    const name = total.currency;
    const read = readAmount(typed[name] ?? "", format.locale, name);
    const wrong = read === "ambiguous" ? amountProblems.ambiguous : mismatch;
    const problem = read === total.minor ? undefined : wrong;
    return { name, label: w.typeTotal(name), hint: format.money(total), problem };
  });
  if (lines.some(({ amount }) => !amount)) {
    const problem = Number(typed[COUNT]) === lines.length ? undefined : mismatch;
    fields.push({ name: COUNT, label: w.typeCount, hint: String(lines.length), problem });
  }

  async function send() {
    setTried(true);
    if (fields.some(({ problem }) => problem)) return "stay";
    const { [COUNT]: count, ...totals } = typed;
    const items = lines.map(({ id, revision }) => ({ id, revision }));
    const body = { items, totals, count: count ? Number(count) : undefined };
    return onDone(lines, await call("approveGroup", body));
  }
  const title = w.approve(lines.length);
  return (
    <FormDialog {...{ title, send, onClose }} submit={title}>
      <p className="restated">
        <Text>{`${w.title(lines.length, ticked[0]?.tool ?? "")} · ${ticked[0]?.run}`}</Text>
      </p>
      <p className="muted">
        {w.ownVotes} {elsewhere > 0 && w.elsewhere(elsewhere)}
      </p>
      {later > 0 && <Notice tone="info">{w.later(later, LARGEST_GROUP)}</Notice>}
      {apart.length > 0 && (
        <Notice tone="warn">
          <strong>{w.leftOut(apart.length)}</strong>
          <ul className="listed">
            {apart.map(({ id, summary }) => (
              <li key={id}>
                <Text>{summary}</Text>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {fields.map(({ name, problem, ...field }, at) => (
        <Field
          key={name}
          {...field}
          autoFocus={at === 0}
          inputMode="decimal"
          validationBehavior="aria"
          value={typed[name] ?? ""}
          onChange={(text) => {
            setTyped({ ...typed, [name]: text });
            setTried(false);
          }}
          problem={tried ? problem : undefined}
        />
      ))}
    </FormDialog>
  );
}

export function Outcome({ outcome: { decided, skipped } }: { outcome: GroupOutcome }) {
  const w = useWords("groups");
  const drills = decided.filter(({ reason }) => wasDrill(reason));
  const approved = decided.length - drills.length;
  return (
    <>
      {approved > 0 && (
        <Notice tone="good" role="status">
          {w.approved(approved)}
        </Notice>
      )}
      <Named
        tone="bad"
        title={w.drills(drills.length)}
        rows={drills.map(({ id, summary, reason }) => ({ id, summary, message: reason.message }))}
      />
      <Named tone="warn" title={w.skipped(skipped.length)} rows={skipped} />
    </>
  );
}

export function Named(props: {
  tone: "warn" | "bad";
  title: string;
  rows: readonly { id: string; summary: string; message?: string }[];
}) {
  if (props.rows.length === 0) return null;
  return (
    <Notice tone={props.tone} role="alert">
      <strong>{props.title}</strong>
      <ul className="listed">
        {props.rows.map(({ id, summary, message }) => (
          <li key={id}>
            <Link href={`/actions/${id}`}>
              <Text>{summary}</Text>
            </Link>
            {message && <Text>{` – ${message}`}</Text>}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
