import { MailCheck, MailX, RotateCw } from "lucide-react";
import { Link } from "wouter";
import type { NamedLetter } from "../../../src/operations/console-replies.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange, useLive, usePages } from "../app/server.ts";
import { Button } from "../ui/controls.tsx";
import { Badge, Empty, Failed, Loaded, More, Notice, Page, Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

/** The most that one request may name. */
const AT_ONCE = 100;

export function DeadLetters() {
  const w = useWords("deadLetters");
  const { isAdmin } = useMe();
  const { query, items } = usePages("deadLetters", {});
  const failing = useLive("failingDeliveries");
  const format = useFormat();
  const retry = useChange(async (letters: readonly NamedLetter[]) => {
    for (let from = 0; from < letters.length; from += AT_ONCE) {
      const ids = letters.slice(from, from + AT_ONCE).map(({ id }) => id);
      await call("retryDeadLetters", { ids });
    }
  });
  const retryAll = isAdmin && items.length > 1 && (
    <Button icon={RotateCw} isPending={retry.isPending} onPress={() => retry.mutate(items)}>
      {w.retryShown(items.length)}
    </Button>
  );

  return (
    <Page title={useWords("common").pages.deadLetters} lead={w.lead} tools={retryAll}>
      <Problem error={retry.error} />
      {retry.isSuccess && (
        <Notice tone="good" role="status">
          {w.retried}
        </Notice>
      )}
      {!query.error && <Failed query={failing} />}
      {failing.data?.map(({ channel, count, since, error }) => (
        <Notice key={channel} tone="warn" role="status">
          <strong>{w.failing(w.channels[channel], count, format.time(since))}</strong>
          <p>{error === null ? w.noSender : w.stillTrying}</p>
          {error !== null && (
            <p lang="en">
              <Text>{error}</Text>
            </p>
          )}
        </Notice>
      ))}
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            failing.data?.length === 0 && (
              <Empty icon={MailCheck} title={w.none} hint={w.noneHint} />
            )
          ) : (
            <ul className="card rows">
              {items.map((letter) => (
                <Letter key={letter.id} letter={letter} onRetry={() => retry.mutate([letter])} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}

function Letter({ letter, onRetry }: { letter: NamedLetter; onRetry(): void }) {
  const w = useWords("deadLetters");
  const format = useFormat();
  const { isAdmin } = useMe();
  const names: Record<string, string | undefined> = { ...useWords("events").names, ...w.events };
  const { channel, event, action, recipient, at, attempts, error, summary } = letter;
  return (
    <li className="row">
      <span className="glyph">
        <MailX />
      </span>
      <div className="about">
        <strong>
          <Text>{[names[event] ?? event, recipient].filter(Boolean).join(" · ")}</Text>
        </strong>
        {action && (
          <p>
            <Link href={`/actions/${action}`}>
              <Text>{summary ?? action}</Text>
            </Link>
          </p>
        )}
        <p lang="en">
          <Text>{error}</Text>
        </p>
        <p className="meta">
          <Badge>{w.channels[channel]}</Badge>
          <span>{`${format.time(at)} · ${w.attempts(attempts)}`}</span>
        </p>
      </div>
      <div className="end">{isAdmin && <Button onPress={onRetry}>{w.retry}</Button>}</div>
    </li>
  );
}
