import { Hand, Snowflake } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { HoldView } from "../../../src/operations/api.ts";
import { LONGEST_REASON } from "../action/refuse.tsx";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange, useLive, usePages } from "../app/server.ts";
import { Button, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import {
  Badge,
  Empty,
  Failed,
  Loaded,
  More,
  NoneInScope,
  Notice,
  Page,
  Problem,
} from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { FreezeDialog } from "./freeze.tsx";

export function Holds() {
  const w = useWords("oversight");
  const c = useWords("common");
  const me = useMe();
  const format = useFormat();
  const freezes = usePages("freezes", {});
  const holds = usePages("holds", { order: "newest", limit: "50" });
  const agents = useLive("agents");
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
      {!freezes.query.error && <Failed query={agents} />}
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
                    {agent !== undefined &&
                      me.roles.length > 0 &&
                      agents.data?.includes(agent) === false && (
                        <Notice tone="warn">{w.noSuchAgent}</Notice>
                      )}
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
            <NoneInScope own={w.noHoldsOfYours} icon={Hand} title={w.noHolds} hint={w.holdHint} />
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
                    <Source action={hold.action} />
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
      {lifting && <LiftDialog hold={lifting} onClose={() => setLifting(undefined)} />}
    </Page>
  );
}

function LiftDialog({ hold, onClose }: { hold: HoldView; onClose(): void }) {
  const w = useWords("oversight");
  const [reason, setReason] = useState("");
  const send = () => call("liftHold", hold.id, { reason });
  return (
    <FormDialog title={w.liftHold} submit={w.lift} {...{ send, onClose }}>
      <p className="restated">
        <Text>{hold.action.summary}</Text>
      </p>
      <Source action={hold.action} />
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

function Source({ action: { agent, run, createdAt } }: Pick<HoldView, "action">) {
  const format = useFormat();
  return (
    <p className="meta">
      <Text>{[agent, run, format.time(createdAt)].filter(Boolean).join(" · ")}</Text>
    </p>
  );
}
