import { useQuery } from "@tanstack/react-query";
import { Download, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Entry } from "../../../src/operations/console-replies.ts";
import { useAddress } from "../app/address.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { hasCode, once, urlOf, useOnce, usePages } from "../app/server.ts";
import { Button, SearchBox } from "../ui/controls.tsx";
import { EntryLine } from "../ui/entry.tsx";
import { Empty, Failed, Loaded, More, Notice, Page } from "../ui/page.tsx";
import { LongText, Text } from "../ui/text.tsx";

/** A longer log takes long enough to check that someone should ask for it. */
const CHECKED_UNASKED = 20_000;

export function Audit() {
  const w = useWords("oversight");
  const l = useWords("lists");
  const [q, setQ] = useAddress("search", "q");
  const { query, items } = usePages("searchLog", { q });
  const download = (
    <div className="buttons">
      <a className="button plain" href={urlOf("exportAudit")} download="askfirst-audit.jsonl">
        <Download />
        {w.export}
      </a>
      <a
        className="button plain"
        href={urlOf("exportAudit", { personal: true })}
        download="askfirst-audit-personal.jsonl"
      >
        {w.exportPersonal}
      </a>
    </div>
  );
  return (
    <Page title={useWords("common").pages.audit} lead={w.auditLead} tools={download}>
      <Chain />
      <div className="filters">
        <SearchBox label={w.searchLog} value={q} onSearch={setQ} />
      </div>
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty icon={SearchX} title={query.hasNextPage ? l.noMatchYet : l.noMatch} />
          ) : (
            <ol className="card log">
              {items.map((entry) => (
                <EntryRow key={entry.seq} entry={entry} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}

function Chain() {
  const w = useWords("oversight");
  const format = useFormat();
  const latest = useOnce("logHead");
  const head = latest.data;
  const check = useQuery({
    ...once("verifyLog"),
    enabled: head !== undefined && head.seq <= CHECKED_UNASKED,
  });
  const report = check.data;
  const again = (
    <Button isPending={check.isFetching} onPress={() => check.refetch()}>
      {w.verify}
    </Button>
  );
  if (!head) return hasCode(latest.error, "forbidden") ? null : <Failed query={latest} />;
  if (check.error) return <Failed query={check} />;
  if (!report || check.isFetching) {
    return (
      <Notice tone="neutral" role="status" tools={again}>
        {check.isFetching ? w.verifying : w.unchecked(format.count(head.seq))}
      </Notice>
    );
  }
  if (!report.ok) {
    return (
      <Notice tone="bad" role="alert" tools={again}>
        <strong>{w.broken(report.seq)}</strong>
        <p lang="en">
          <Text>{report.message}</Text>
        </p>
      </Notice>
    );
  }
  const { seq, hash } = report.tenants[0]?.head ?? head;
  return (
    <Notice tone="good" role="status" tools={again}>
      <strong>{w.intact(format.count(seq))}</strong> <code>{hash.slice(0, 16)}</code>
      <p>{w.checkpointHint}</p>
    </Notice>
  );
}

function EntryRow({ entry }: { entry: Entry }) {
  const format = useFormat();
  const [open, setOpen] = useState(false);
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <span className="seq">{entry.seq}</span>
          <span>
            <EntryLine entry={entry} />
          </span>
          <time>{format.time(entry.at)}</time>
        </summary>
        {open && <Payload entry={entry} />}
      </details>
    </li>
  );
}

function indented(payload: string): string {
  try {
    return JSON.stringify(JSON.parse(payload), null, 2);
  } catch {
    return payload;
  }
}

function Payload({ entry: { seq, event, action } }: { entry: Entry }) {
  const w = useWords("oversight");
  return (
    <div className="stack tight">
      <Loaded query={useOnce("logEntry", String(seq))}>
        {({ hash, payload, absent }) => (
          <>
            <p className="meta">
              <code>{event}</code>
              <code>{hash}</code>
              {action && <Link href={`/actions/${action}`}>{w.openAction}</Link>}
            </p>
            {absent ? (
              <p className="muted">{w.absent[absent]}</p>
            ) : (
              <LongText code>{indented(payload ?? "")}</LongText>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
