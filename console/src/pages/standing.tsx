import { Repeat } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { StandingView } from "../../../src/operations/api.ts";
import { useFormat, useMe, useNow, useWords } from "../app/reader.ts";
import { call, useChange, usePages } from "../app/server.ts";
import { TimeLeft } from "../ui/action-row.tsx";
import { Button } from "../ui/controls.tsx";
import { Badge, Card, Loaded, More, NoneInScope, Notice, Page, Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

export function Standing() {
  const w = useWords("standing");
  const { query, items } = usePages("standing", {});
  const [revoked, setRevoked] = useState<string>();
  // One ends at its time without a word from the gate.
  const now = useNow(1000);
  const inForce = items.filter(({ expiresAt }) => Date.parse(expiresAt) > now);
  return (
    <Page title={useWords("common").pages.standing} lead={w.lead}>
      {revoked && (
        <Notice tone="good" role="status">
          {w.revoked(revoked)}
        </Notice>
      )}
      <Loaded query={query}>
        {() =>
          inForce.length === 0 && !query.hasNextPage ? (
            <NoneInScope own={w.noneOfYours} icon={Repeat} title={w.none} hint={w.noneHint} />
          ) : (
            <div className="grid">
              {inForce.map((each) => (
                <Approval key={each.id} approval={each} onRevoked={() => setRevoked(each.id)} />
              ))}
            </div>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}

function Approval({ approval, onRevoked }: { approval: StandingView; onRevoked(): void }) {
  const { id, tool, covers, by, action, calls, amount, used, createdAt, expiresAt } = approval;
  const w = useWords("standing");
  const format = useFormat();
  const { isAdmin, roles, email } = useMe();
  const revoke = useChange(() => call("revokeStanding", id).then(onRevoked));
  const decides = action.user !== email && action.approvers.some((role) => roles.includes(role));
  const spent = used.calls >= calls || (amount && (used.amount?.minor ?? 0) >= amount.minor);
  return (
    <Card
      title={tool}
      tools={spent ? <Badge>{w.spent}</Badge> : <TimeLeft until={Date.parse(expiresAt)} />}
    >
      <p>
        <Text>{covers}</Text>
        <small>
          <Text>{approval.for === "run" ? w.inRun(action.run ?? "") : w.scopes.agent}</Text>
        </small>
      </p>
      <Use label={w.usedCalls} used={used.calls} most={calls} write={format.count} />
      {amount && (
        <Use
          label={w.usedAmount}
          used={used.amount?.minor ?? 0}
          most={amount.minor}
          write={(minor) => format.money({ ...amount, minor })}
        />
      )}
      <p>
        <small>
          <Text>{w.givenBy(by, format.time(createdAt))}</Text>
        </small>
        <Link href={`/actions/${action.id}`}>
          <Text>{action.summary}</Text>
        </Link>
      </p>
      <Problem error={revoke.error} />
      <div className="heading">
        <code>{id}</code>
        {(isAdmin || decides) && (
          <Button look="wary" isPending={revoke.isPending} onPress={() => revoke.mutate()}>
            {w.revoke}
          </Button>
        )}
      </div>
    </Card>
  );
}

function Use(props: { label: string; used: number; most: number; write(units: number): string }) {
  const { label, used, most, write } = props;
  return (
    <div className="use">
      {label}
      <strong>{useWords("standing").outOf(write(used), write(most))}</strong>
      <progress aria-label={label} max={most} value={used} />
    </div>
  );
}
