import { OctagonX } from "lucide-react";
import { useState } from "react";
import type { Action } from "../../../src/actions/action.ts";
import type { Row } from "../../../src/server/console/replies.ts";
import { useWords } from "../app/reader.ts";
import { call, useChange } from "../app/server.ts";
import { Button, Choices, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { deciding } from "../words/deciding.ts";

export const LONGEST_REASON = 4000;

export function ReasonField(props: {
  value: string;
  onChange(reason: string): void;
  isRequired?: boolean;
  autoFocus?: boolean;
}) {
  const w = useWords(deciding);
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

interface RejectProps {
  action: Action;
  changes: boolean;
  send(command: "reject" | "request-changes", body: object): Promise<unknown>;
  onClose(): void;
}

export function RejectDialog({ action, changes, send, onClose }: RejectProps) {
  const w = useWords(deciding);
  const [scope, setScope] = useState<"target" | "call">("target");
  const [reason, setReason] = useState("");
  const title = changes ? w.requestChanges : action.mode === "suggest" ? w.decline : w.reject;
  return (
    <FormDialog
      {...{ title, onClose }}
      submit={title}
      danger={!changes}
      ready={!changes || reason.trim() !== ""}
      send={() =>
        changes ? send("request-changes", { reason }) : send("reject", { reason, scope })
      }
    >
      <p className="restated">
        <Text>{action.summary}</Text>
      </p>
      {changes && <p className="muted">{w.requestChangesHint}</p>}
      {!changes && action.targets.length > 0 && (
        <Choices
          label={w.scope}
          value={scope}
          onChange={setScope}
          options={[
            ["target", w.thisTarget, w.thisTargetHint],
            ["call", w.thisCall, w.thisCallHint],
          ]}
        />
      )}
      <ReasonField value={reason} onChange={setReason} isRequired={changes} />
    </FormDialog>
  );
}

export function ResolveDialog({ row, onClose }: { row: Row; onClose(): void }) {
  const w = useWords(deciding);
  const [outcome, setOutcome] = useState<"" | "succeeded" | "failed">("");
  const [reason, setReason] = useState("");
  return (
    <FormDialog
      title={w.resolve}
      submit={w.record}
      ready={outcome !== ""}
      onClose={onClose}
      send={() => call("POST", `v1/actions/${row.id}/resolve`, { outcome, reason })}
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
  const w = useWords(deciding);
  const stop = useChange(() => call("POST", `v1/actions/${row.id}/stop`));
  const label = !quiet ? w.stop : row.run === undefined ? w.freezeAgent : w.freezeRun;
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
