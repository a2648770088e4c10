import { Hand, Snowflake } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { HoldView } from "../../../src/operations/api.ts";
import { LONGEST_REASON, ReasonField } from "../action/refuse.tsx";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange, useOnce, usePages } from "../app/server.ts";
import { Button, Choices, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Empty, Loaded, More, Page, Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

export function Holds() {
  const w = useWords("oversight");
  const c = useWords("common");
  const me = useMe();
  const format = useFormat();
  const freezes = usePages("freezes", {});
  const holds = usePages("holds", { order: "newest", limit: "50" });
  const [freezing, setFreezing] = useState(false);
  const [lifting, setLifting] = useState<HoldView>();
  const unfreeze = useChange((id: string) => call("unfreeze", id));
  const acts = me.roles.some((role) => role !== "auditor");

  return (
    <Page
      title={c.pages.holds}
      lead={w.holdsLead}
      tools={
        acts && (
          <Button icon={Snowflake} onPress={() => setFreezing(true)}>
            {w.freezeAnAgent}
          </Button>
        )
      }
    >
      <h2>{w.freezes}</h2>
      <Problem error={unfreeze.error} />
      <Loaded query={freezes.query}>
        {() =>
          freezes.items.length === 0 ? (
            <Empty icon={Snowflake} title={w.noFreezes} hint={w.freezeHint} />
          ) : (
            <ul className="card rows">
              {freezes.items.map(({ id, agent, run, reason, by, createdAt }) => (
                <li key={id} className="row">
                  <span className="glyph">
                    <Snowflake />
                  </span>
                  <div className="about">
                    <strong>
                      <Text>{[agent, run].filter(Boolean).join(" · ") || w.everyAgent}</Text>
                    </strong>
                    <p className="meta">
                      <Text>{`${by} · ${format.time(createdAt)}`}</Text>
                    </p>
                    {reason && (
                      <q className="said">
                        <Text>{reason}</Text>
                      </q>
                    )}
                  </div>
                  <div className="end">
                    {(me.isAdmin || by === me.email) && (
                      <Button onPress={() => unfreeze.mutate(id)}>{w.unfreeze}</Button>
                    )}
                  </div>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={freezes.query} />
      <h2>{w.holds}</h2>
      <Loaded query={holds.query}>
        {() =>
          holds.items.length === 0 ? (
            <Empty icon={Hand} title={w.noHolds} hint={w.holdHint} />
          ) : (
            <ul className="card rows">
              {holds.items.map((hold) => (
                <li key={hold.id} className="row">
                  <span className="glyph">
                    <Hand />
                  </span>
                  <div className="about">
                    <Link href={`/actions/${hold.action.id}`} className="summary">
                      <Text>{hold.action.summary}</Text>
                    </Link>
                    <p className="meta">
                      <Badge tone={hold.effect === "block" ? "bad" : "warn"}>
                        {w.effects[hold.effect]}
                      </Badge>
                      {w.covers[hold.covers]} · {w.until(format.time(hold.expiresAt))}
                    </p>
                  </div>
                  <div className="end">
                    {acts && <Button onPress={() => setLifting(hold)}>{w.lift}</Button>}
                  </div>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={holds.query} />
      {freezing && <FreezeDialog onClose={() => setFreezing(false)} />}
      {lifting && (
        <LiftDialog
          hold={lifting}
          lifted={holds.query.refetch}
          onClose={() => setLifting(undefined)}
        />
      )}
    </Page>
  );
}

function FreezeDialog({ onClose }: { onClose(): void }) {
  const w = useWords("oversight");
  const { isAdmin } = useMe();
  const recent = useOnce("history").data?.items ?? [];
  const agents = [...new Set(recent.map(({ agent }) => agent))];
  const [scope, setScope] = useState<"agent" | "tenant">("agent");
  const [agent, setAgent] = useState("");
  const [reason, setReason] = useState("");
  const send = () =>
    call("freeze", { agent: scope === "agent" ? agent.trim() : undefined, reason });
  return (
    <FormDialog
      danger
      title={w.freezeAnAgent}
      submit={w.freeze}
      ready={scope === "tenant" || agent.trim() !== ""}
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
            value={agent}
            onChange={setAgent}
          />
          <div className="suggestions">
            {agents.map((name) => (
              <Button key={name} onPress={() => setAgent(name)}>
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

function LiftDialog({
  hold,
  lifted,
  onClose,
}: {
  hold: HoldView;
  lifted(): unknown;
  onClose(): void;
}) {
  const w = useWords("oversight");
  const [reason, setReason] = useState("");
  const send = () => call("liftHold", hold.id, { reason }).finally(lifted);
  return (
    <FormDialog title={w.liftHold} submit={w.lift} {...{ send, onClose }}>
      <p className="restated">
        <Text>{hold.action.summary}</Text>
      </p>
      <p className="muted">{w.liftHint}</p>
      <Field
        autoFocus
        label={w.noteForLog}
        maxLength={LONGEST_REASON}
        value={reason}
        onChange={setReason}
      />
    </FormDialog>
  );
}
