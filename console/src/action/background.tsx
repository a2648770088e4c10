import { Info, TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import type { Action } from "../../../src/actions/action.ts";
import { isJsonObject, type Json } from "../../../src/json/value.ts";
import type {
  ActionStatus,
  OpenedRevision,
  Step,
} from "../../../src/operations/console-replies.ts";
import type { Risk } from "../../../src/policy/decision.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { StateBadge } from "../ui/action-row.tsx";
import { EntryLine } from "../ui/entry.tsx";
import { Badge, Card } from "../ui/page.tsx";
import { LongText, Text } from "../ui/text.tsx";
import { asText } from "./value.tsx";

export function Signals({ signals }: Pick<ActionStatus, "signals">) {
  const w = useWords("action");
  if (signals.length === 0) return null;
  return (
    <ul
      className={signals.some(({ flagged }) => flagged) ? "signals flagged" : "signals"}
      aria-label={w.signals}
    >
      {signals.map(({ text, flagged, action }) => (
        <li key={text} className={flagged ? "flagged" : undefined}>
          {flagged ? <TriangleAlert /> : <Info />}
          <span>
            {text} {action && <Link href={`/actions/${action}`}>{w.seeIt}</Link>}
          </span>
        </li>
      ))}
    </ul>
  );
}

export const dimensions = ["irreversibility", "blastRadius", "cost"] as const;

export function Pips({ score, label }: { score: Risk["cost"]; label: string }) {
  return (
    <span className={`pips score-${score}`} role="img" aria-label={label} title={label}>
      <i />
      <i />
      <i />
    </span>
  );
}

export function Why({ opened: { action } }: { opened: OpenedRevision }) {
  const w = useWords("action");
  const { risk, basis, quorum, decision } = action;
  return (
    <Card title={w.why[quorum > 0 ? "ask" : decision]}>
      <p>
        <Text>{basis.message}</Text>
      </p>
      {risk && (
        <dl className="scores">
          {dimensions.map((name) => (
            <div key={name}>
              <dt>{w.dimensions[name]}</dt>
              <dd>
                {w.scores[name][risk[name]]}
                <Pips score={risk[name]} label={w.outOfTwo(risk[name])} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Card>
  );
}

/** Evidence has no fixed shape. Lists and flat objects read as lines, and the rest as JSON. */
function evidenceText(evidence: Json): string {
  const lines = (item: Json) =>
    isJsonObject(item)
      ? Object.entries(item)
          .map(([name, value]) => `${name}: ${asText(value)}`)
          .join("\n")
      : asText(item);
  return Array.isArray(evidence) ? evidence.map(lines).join("\n\n") : lines(evidence);
}

export function AgentWords({ action }: { action: Action }) {
  const w = useWords("action");
  const { rationale, evidence, confidence, irreversible } = action;
  const opinions = [
    confidence !== undefined && w.confidence(Math.round(confidence * 100)),
    irreversible && w.saysIrreversible,
  ].filter(Boolean);
  if (!rationale && evidence === undefined && opinions.length === 0) return null;
  return (
    <Card
      look="claimed"
      title={w.agentSays}
      lead={w.agentSaysLead}
      tools={<Badge tone="warn">{w.unverified}</Badge>}
    >
      {rationale && (
        <blockquote>
          <LongText>{rationale}</LongText>
        </blockquote>
      )}
      {evidence !== undefined && (
        <div>
          <p className="eyebrow">{w.evidence}</p>
          <blockquote>
            <LongText>{evidenceText(evidence)}</LongText>
          </blockquote>
        </div>
      )}
      {opinions.length > 0 && <p className="muted">{opinions.join(" ")}</p>}
    </Card>
  );
}

export function Run({ status: { run, row } }: { status: ActionStatus }) {
  const w = useWords("action");
  if (run.before.length + run.after.length === 0) return null;
  const step = ({ key, id, summary, state, observed }: Step) => (
    <li key={key}>
      <span>
        {id ? (
          <Link href={`/actions/${id}`}>
            <Text>{summary}</Text>
          </Link>
        ) : (
          <code>
            <Text>{summary}</Text>
          </code>
        )}
      </span>
      <StateBadge state={state} observed={observed} />
    </li>
  );
  return (
    <Card
      title={w.run}
      tools={
        <code>
          <Text>{row.run ?? ""}</Text>
        </code>
      }
    >
      <ol className="steps">
        {run.before.map(step)}
        <li aria-current="step">
          <strong>{w.thisAction}</strong>
          <StateBadge state={row.state} observed={row.observed} />
        </li>
        {run.after.map(step)}
      </ol>
    </Card>
  );
}

export function Timeline({ status: { timeline, row } }: { status: ActionStatus }) {
  const w = useWords("action");
  const format = useFormat();
  return (
    <Card title={w.timeline} tools={<code>{row.id}</code>}>
      <ol className="steps">
        {timeline.map((entry) => (
          <li key={entry.seq}>
            <span>
              <EntryLine entry={entry} />
            </span>
            <time>{format.time(entry.at)}</time>
          </li>
        ))}
      </ol>
    </Card>
  );
}
