import { OctagonX } from "lucide-react";
import { useState } from "react";
import type { Row } from "../../../src/operations/console-replies.ts";
import { useWords } from "../app/reader.ts";
import { call, useChange } from "../app/server.ts";
import { Button, Choices, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

export const LONGEST_REASON = 4000;

export function ReasonField(props: {
  value: string;
  onChange(reason: string): void;
  isRequired?: boolean;
  autoFocus?: boolean;
}) {
  const w = useWords("deciding");
  return (
    <Field
      autoFocus
      label={w.reason}
      hint={w.reasonHint}
      lines={3}
      maxLength={LONGEST_REASON}
      {...props}
    />
  );
}

interface ChangesProps {
  summary: string;
  send(body: object): Promise<unknown>;
  onClose(): void;
}

export function ChangesDialog({ summary, send, onClose }: ChangesProps) {
  const w = useWords("deciding");
  const [reason, setReason] = useState("");
  return (
    <FormDialog
      title={w.requestChanges}
      submit={w.requestChanges}
      ready={reason.trim() !== ""}
      onClose={onClose}
      send={() => send({ reason })}
    >
      <p className="restated">
        <Text>{summary}</Text>
      </p>
      <p className="muted">{w.requestChangesHint}</p>
      <ReasonField value={reason} onChange={setReason} isRequired />
    </FormDialog>
  );
}

export function ResolveDialog({ row, onClose }: { row: Row; onClose(): void }) {
  const w = useWords("deciding");
  const [outcome, setOutcome] = useState<"" | "succeeded" | "failed">("");
  const [reason, setReason] = useState("");
  return (
    <FormDialog
      title={w.resolve}
      submit={w.record}
      ready={outcome !== ""}
      onClose={onClose}
      send={() => call("resolve", row.id, { outcome, reason })}
    >
      <p className="restated">
        <Text>{row.summary}</Text>
      </p>
      <p className="muted">{w.resolveHint}</p>
      <Choices
        label={w.outcome}
        value={outcome}
        onChange={setOutcome}
        options={[
          ["succeeded", w.tookEffect, w.tookEffectHint],
          ["failed", w.noEffect, w.noEffectHint],
        ]}
      />
      <Field
        label={w.howKnown}
        lines={2}
        maxLength={LONGEST_REASON}
        value={reason}
        onChange={setReason}
      />
    </FormDialog>
  );
}

/** One press, with no question: stopping is the safe direction, and may be urgent. */
export function StopButton({ row, quiet = false }: { row: Row; quiet?: boolean }) {
  const w = useWords("deciding");
  const stop = useChange(() => call("stop", row.id));
  const label = !quiet ? w.stop : row.run === undefined ? w.stopAction : w.stopRun;
  return (
    <>
      <Button
        look={quiet ? "quiet" : "danger"}
        icon={quiet ? undefined : OctagonX}
        isPending={stop.isPending}
        onPress={() => stop.mutate()}
      >
        {label}
      </Button>
      <Problem error={stop.error} />
    </>
  );
}
