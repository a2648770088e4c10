import { useState } from "react";
import { Link } from "wouter";
import type { PolicyVersion } from "../../../src/operations/policies.ts";
import { DEFAULT_TENANT } from "../../../src/people/actor.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, usePages } from "../app/server.ts";
import { Button, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Card, Loaded, More, Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { Lines } from "./lines.tsx";

const MOST_SHOWN = 5;

/** It is costly to read, so its parent mounts it afresh only when the active policy changes. */
export function PolicyHistory({ active }: { active: string }) {
  const w = useWords("administration");
  const me = useMe();
  const { query, items } = usePages("policyHistory", {}, false);
  const [target, setTarget] = useState<string>();
  const mayRollBack = me.isAdmin && me.tenant === DEFAULT_TENANT;
  return (
    <Card title={w.history}>
      <Loaded query={query}>
        {() => (
          <ol className="versions">
            {[...items.entries()].map(([at, version]) => (
              <Version
                key={at}
                version={version}
                isActive={at === 0}
                onRollBack={mayRollBack && version.hash !== active ? setTarget : undefined}
              />
            ))}
          </ol>
        )}
      </Loaded>
      <More query={query} />
      {target && <RollBackDialog hash={target} onClose={() => setTarget(undefined)} />}
    </Card>
  );
}

interface VersionProps {
  version: PolicyVersion;
  isActive: boolean;
  onRollBack: ((hash: string) => void) | undefined;
}

function Version({ version, isActive, onRollBack }: VersionProps) {
  const w = useWords("administration");
  const format = useFormat();
  const { hash, previous, by, reason, action, approvedBy, override, looser, changes } = version;
  return (
    <li className="stack tight">
      <div className="heading">
        <p className="meta">
          <code>{hash.slice(0, 12)}</code>
          {isActive && <Badge tone="good">{w.active}</Badge>}
          {version.rollback && <Badge tone="info">{w.rollback}</Badge>}
          {previous &&
            (looser.length > 0 ? (
              <Badge tone="warn">{w.looser}</Badge>
            ) : (
              <Badge>{w.noLooser}</Badge>
            ))}
          <time>{format.time(version.at)}</time>
          {by && <Text>{w.by(by)}</Text>}
          {action && (
            <Link href={`/actions/${action}`}>
              <Text>{w.approvedBy(approvedBy.join(", "))}</Text>
            </Link>
          )}
        </p>
        {onRollBack && (
          <Button look="quiet" onPress={() => onRollBack(hash)}>
            {w.rollBack}
          </Button>
        )}
      </div>
      {override && (
        <Notice tone="bad">
          {w.overridden} <Text>{override}</Text>
        </Notice>
      )}
      {reason && (
        <q className="said">
          <Text>{reason}</Text>
        </q>
      )}
      {!previous && <p className="muted">{w.first}</p>}
      {changes.length > MOST_SHOWN ? (
        <Folded summary={w.allChanges(changes.length)} lines={changes} />
      ) : (
        <Lines lines={changes} />
      )}
      {looser.length > 0 && <Folded summary={w.whatLoosened} lines={looser} />}
    </li>
  );
}

function Folded({ summary, lines }: { summary: string; lines: string[] }) {
  return (
    <details>
      <summary>{summary}</summary>
      <Lines lines={lines} />
    </details>
  );
}

function RollBackDialog({ hash, onClose }: { hash: string; onClose(): void }) {
  const w = useWords("administration");
  const { reason: label } = useWords("deciding");
  const [reason, setReason] = useState("");
  return (
    <FormDialog
      title={w.rollBack}
      submit={w.rollBack}
      onClose={onClose}
      send={async () => {
        await call("rollBackPolicy", { hash, reason: reason.trim() || undefined });
        // What came of it is at the top of the page.
        window.scrollTo(0, 0);
      }}
    >
      <p className="restated">
        <code>{hash.slice(0, 12)}</code>
      </p>
      <p className="muted">{w.rollBackHint}</p>
      <Field autoFocus label={label} maxLength={4000} value={reason} onChange={setReason} />
    </FormDialog>
  );
}
