import { useState } from "react";
import type { ActionStatus } from "../../../src/operations/console-replies.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { call, useLive } from "../app/server.ts";
import { Button, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Card, Failed, Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { LONGEST_REASON } from "./refuse.tsx";

/** For an action that ran, or may have: marks it as one that should not have. */
export function Incident({ status }: { status: ActionStatus }) {
  const { state } = status.row;
  return state === "succeeded" || state === "unknown" ? <Mark status={status} /> : null;
}

function Mark({ status: { row, mayOversee } }: { status: ActionStatus }) {
  const w = useWords("incident");
  const format = useFormat();
  const query = useLive("incident", row.id);
  const marked = query.data?.incident;
  const [command, setCommand] = useState<"markIncident" | "clearIncident">();
  const [reason, setReason] = useState("");
  if (!query.isSuccess) return <Failed query={query} />;
  if (!marked && !mayOversee) return null;
  const marks = command === "markIncident";
  const begin = () => {
    setReason("");
    setCommand(marked ? "clearIncident" : "markIncident");
  };
  return (
    <Card title={w.title} lead={marked ? undefined : w.lead}>
      {marked && (
        <Notice tone="bad">
          <strong>{w.marked}</strong>
          <p>
            <Text>
              {[marked.markedBy, format.time(marked.markedAt)].filter(Boolean).join(" · ")}
            </Text>
          </p>
          {marked.reason && (
            <q>
              <Text>{marked.reason}</Text>
            </q>
          )}
        </Notice>
      )}
      {mayOversee && <Button onPress={begin}>{marked ? w.clear : w.mark}</Button>}
      {command && (
        <FormDialog
          title={marks ? w.mark : w.clear}
          submit={marks ? w.mark : w.clear}
          onClose={() => setCommand(undefined)}
          send={() => call(command, row.id, { reason })}
        >
          {marks && <p className="muted">{w.hint}</p>}
          <Field
            autoFocus
            label={marks ? w.what : w.why}
            lines={3}
            maxLength={LONGEST_REASON}
            value={reason}
            onChange={setReason}
          />
        </FormDialog>
      )}
    </Card>
  );
}
