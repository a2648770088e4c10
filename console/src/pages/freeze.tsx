import { useState } from "react";
import { folded, meantAgent } from "../../../src/actions/agent-name.ts";
import { ReasonField } from "../action/refuse.tsx";
import { useMe, useWords } from "../app/reader.ts";
import { call, useLive } from "../app/server.ts";
import { Button, Choices, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Failed, Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const MOST_SUGGESTED = 12;

/** A freeze takes any name, so that it can come before an agent does. A slip would stop nobody. */
export function FreezeDialog({ onClose }: { onClose(): void }) {
  const w = useWords("oversight");
  const { isAdmin } = useMe();
  const known = useLive("agents");
  const [scope, setScope] = useState<"agent" | "tenant">("agent");
  const [typed, setTyped] = useState("");
  const [reason, setReason] = useState("");
  const agent = typed.trim();
  const names = known.data ?? [];
  const isUnknown = agent !== "" && known.isSuccess && !names.includes(agent);
  const meant = isUnknown ? meantAgent(agent, names) : undefined;
  const suggested = names.filter((name) => folded(name).includes(folded(agent)));
  const send = () => call("freeze", { agent: scope === "agent" ? agent : undefined, reason });
  return (
    <FormDialog
      danger
      title={w.freezeAnAgent}
      submit={w.freeze}
      ready={scope === "tenant" || (agent !== "" && meant === undefined)}
      {...{ send, onClose }}
    >
      <p className="muted">{w.freezeHint}</p>
      {isAdmin && (
        <Choices
          label={w.freeze}
          value={scope}
          onChange={setScope}
          options={[
            ["agent", w.oneAgent],
            ["tenant", w.everyAgent],
          ]}
        />
      )}
      {scope === "agent" && (
        <>
          <Field
            autoFocus
            label={w.agentName}
            hint={w.agentNameHint}
            value={typed}
            onChange={setTyped}
          />
          <Failed query={known} />
          {isUnknown && (meant !== undefined || suggested.length === 0) && (
            <Notice tone="warn" role="status">
              {w.noSuchAgent} {meant !== undefined && <Text>{w.didYouMean(meant)}</Text>}
            </Notice>
          )}
          <div className="suggestions">
            {suggested.slice(0, MOST_SUGGESTED).map((name) => (
              <Button key={name} onPress={() => setTyped(name)}>
                <Text>{name}</Text>
              </Button>
            ))}
          </div>
        </>
      )}
      <ReasonField autoFocus={false} value={reason} onChange={setReason} />
    </FormDialog>
  );
}
