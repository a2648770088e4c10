import { useState } from "react";
import type { Ends } from "../../../src/operations/api.ts";
import type { Rejection, Row } from "../../../src/operations/console-replies.ts";
import { useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { StateBadge } from "../ui/action-row.tsx";
import { Choices } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Failed, Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { ReasonField } from "./refuse.tsx";

type Scope = keyof Rejection;

interface RejectProps {
  rows: readonly Row[];
  /** Also the button's label, while nothing else ends. */
  title: string;
  send(body: { picked: object[]; scope: Scope; reason: string; seen?: string }): Promise<unknown>;
  onClose(): void;
}

/** For one action or several. It can be sent only once it shows all else that would end. */
export function RejectDialog({ rows, title, send, onClose }: RejectProps) {
  const w = useWords("deciding");
  const [scope, setScope] = useState<Scope>("target");
  const [reason, setReason] = useState("");
  const picked = rows.map(({ id, revision }) => ({ id, revision }));
  const preview = useLive("previewRejection", { picked });
  const ends = preview.data?.[scope];
  const several = rows.length > 1;
  return (
    <FormDialog
      danger
      {...{ title, onClose }}
      submit={ends?.count ? w.endAll(rows.length + ends.count) : title}
      ready={ends !== undefined}
      send={() => send({ picked, scope, reason, seen: ends?.seen })}
    >
      <ul className={several ? "listed" : "restated"}>
        {rows.map(({ id, summary }) => (
          <li key={id}>
            <Text>{summary}</Text>
          </li>
        ))}
      </ul>
      {rows.some(({ hasTarget }) => hasTarget) && (
        <Choices
          label={w.scope}
          value={scope}
          onChange={setScope}
          options={[
            ["target", several ? w.theseTargets : w.thisTarget, w.thisTargetHint],
            ["call", several ? w.theseCalls : w.thisCall, w.thisCallHint],
          ]}
        />
      )}
      <Failed query={preview} />
      {ends && <AlsoEnds ends={ends} />}
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}

export function AlsoEnds({ ends: { count, items } }: { ends: Ends }) {
  const w = useWords("deciding");
  if (count === 0) return null;
  return (
    <Notice tone="warn" role="status">
      <strong>{w.alsoEnds(count)}</strong>
      <ul className="listed">
        {items.map(({ id, summary, state, approvedBy }) => (
          <li key={id}>
            <Text>{summary}</Text> {state !== "pending" && <StateBadge state={state} />}{" "}
            {approvedBy.length > 0 && <Text>{w.approvedBy(approvedBy.join(", "))}</Text>}
          </li>
        ))}
      </ul>
      {count > items.length && <p>{w.andMore(count - items.length)}</p>}
    </Notice>
  );
}
