import { useState } from "react";
import type { Row } from "../../../src/server/console/replies.ts";
import { useWords } from "../app/reader.ts";
import { call, useChange, useLive } from "../app/server.ts";
import { Button, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice, Problem } from "../ui/page.tsx";
import { deciding } from "../words/deciding.ts";
import { LONGEST_REASON } from "./refuse.tsx";

/** Marks something that ran as something that should not have. */
export function Incident({ row }: { row: Row }) {
  const w = useWords(deciding);
  const path = `v1/actions/${row.id}`;
  const marked = useLive<{ incident: object | null }>(`${path}/incident`).data?.incident;
  const clear = useChange(() => call("POST", `${path}/clear-incident`));
  const [marking, setMarking] = useState(false);
  const [reason, setReason] = useState("");
  return (
    <>
      {marked && <Notice tone="bad">{w.isIncident}</Notice>}
      <Problem error={clear.error} />
      <div className="lesser">
        <Button look="quiet" onPress={() => (marked ? clear.mutate() : setMarking(true))}>
          {marked ? w.clearIncident : w.markIncident}
        </Button>
      </div>
      {marking && (
        <FormDialog
          title={w.markIncident}
          submit={w.record}
          onClose={() => setMarking(false)}
          send={() => call("POST", `${path}/incident`, { reason })}
        >
          <p className="muted">{w.incidentHint}</p>
          <Field
            autoFocus
            label={w.whatWentWrong}
            lines={3}
            maxLength={LONGEST_REASON}
            value={reason}
            onChange={setReason}
          />
        </FormDialog>
      )}
    </>
  );
}
