import { Braces, Eye } from "lucide-react";
import { memo, useState } from "react";
import type { Action } from "../../../src/actions/action.ts";
import type { Json } from "../../../src/json/value.ts";
import { visible } from "../../../src/messages/visible.ts";
import type { OpenedRevision, Part } from "../../../src/operations/console-replies.ts";
import { pathText } from "../../../src/policy/field.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { call, useChange } from "../app/server.ts";
import { Button, CopyButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Badge, Card, Problem } from "../ui/page.tsx";
import { LongText, Shortened, Text } from "../ui/text.tsx";
import { Diff } from "./diff.tsx";
import { CopyDraft } from "./draft.tsx";
import { asText, Pair, Parts, Value, valueAt } from "./value.tsx";

const LONGEST_TARGET = 80;

/** How much, to what, and who is affected. */
export function Figures({ opened: { action, args } }: { opened: OpenedRevision }) {
  const w = useWords("action");
  const format = useFormat();
  const { amount, targets, user, attested } = action;
  const mailboxes = args.flatMap((part) => part.mailboxes ?? []);
  const addresses = new Map(mailboxes.map(({ address, outside }) => [address, outside]));
  const outside = [...addresses.values()].filter(Boolean).length;
  const [folded = ""] = targets;
  const written = args.map(({ location }) => valueAt(action.args, location));
  const same = written.find((value) => typeof value === "string" && value.toLowerCase() === folded);
  const target = typeof same === "string" ? same : folded;
  const lists = args
    .filter(({ type, location }) => type === "list" && location.length === 1)
    .slice(0, 2);
  return (
    <dl className="card figures">
      {amount && <Pair name={w.amount}>{format.money(amount)}</Pair>}
      {targets.length > 0 && !addresses.has(folded) && (
        <Pair name={w.target}>
          <Text>
            {target.length > LONGEST_TARGET ? `${target.slice(0, LONGEST_TARGET)}…` : target}
          </Text>
          {targets.length > 1 && <Badge>+{format.count(targets.length - 1)}</Badge>}
        </Pair>
      )}
      {addresses.size > 0 && (
        <Pair name={w.recipients}>
          {format.count(addresses.size)}
          {outside > 0 && <Badge tone="warn">{w.outsideCount(outside)}</Badge>}
        </Pair>
      )}
      {lists.map(({ location }) => {
        const list = valueAt(action.args, location);
        const name = pathText(location).slice(0, LONGEST_TARGET);
        return (
          Array.isArray(list) && (
            <Pair key={name} name={<Text>{name}</Text>}>
              {w.items(list.length, format.count(list.length))}
            </Pair>
          )
        );
      })}
      {user && (
        <Pair name={w.actingFor}>
          <Text>{user}</Text>
          {!attested && <Badge tone="warn">{w.unverified}</Badge>}
        </Pair>
      )}
    </dl>
  );
}

/** Everything that would run, and the facts that came with it. */
export const Call = memo(
  ({ opened, mayReveal }: { opened: OpenedRevision; mayReveal: boolean }) => {
    const w = useWords("action");
    const { action, args, originalArgs, editNote, description } = opened;
    const { facts, attested } = action;
    const [raw, setRaw] = useState<Json>();
    const reveal = useChange(async () => setRaw(await call("reveal", action.id)));
    const compares = facts?.before !== undefined && facts.after !== undefined;
    const within = (name: string): Part[] =>
      opened.facts
        .filter(({ location }) => location[0] === name)
        .map((part) => ({ ...part, location: part.location.slice(1) }));
    const named = opened.facts.filter(
      ({ location }) =>
        valueAt(facts, location) !== undefined &&
        !(compares && (location[0] === "before" || location[0] === "after")),
    );
    const source = (
      <Badge tone={attested ? "good" : "warn"}>{attested ? w.attested : w.unverified}</Badge>
    );
    const suggests = action.mode === "suggest";
    const tools = (
      <div className="buttons">
        {mayReveal && [...args, ...opened.facts].some(({ secret }) => secret) && (
          <Button look="quiet" icon={Eye} onPress={() => reveal.mutate()}>
            {w.reveal}
          </Button>
        )}
        <Button
          look="quiet"
          icon={Braces}
          onPress={() => setRaw({ tool: action.tool, args: action.args, ...(facts && { facts }) })}
        >
          {w.raw}
        </Button>
      </div>
    );
    return (
      <>
        {action.originalArgs !== undefined && (
          <Card title={w.edited} lead={editNote && visible(editNote)}>
            <Diff
              before={{ value: action.originalArgs, parts: originalArgs }}
              after={{ value: action.args, parts: args }}
            />
          </Card>
        )}
        {compares && (
          <Card title={w.whatChanges} tools={source}>
            <Diff
              before={{ value: facts.before, parts: within("before") }}
              after={{ value: facts.after, parts: within("after") }}
            />
          </Card>
        )}
        <Card
          title={suggests ? w.draft : w.call}
          lead={visible(description ? `${action.tool} · ${description}` : action.tool)}
          tools={tools}
        >
          <Problem error={reveal.error} />
          <Arguments parts={args} root={action.args} />
          {suggests && <CopyDraft opened={opened} />}
        </Card>
        {facts && named.length > 0 && (
          <Card title={w.facts} tools={source}>
            <Parts parts={named} root={facts} />
          </Card>
        )}
        {raw !== undefined && (
          <Dialog wide title={w.raw} onClose={() => setRaw(undefined)}>
            <Shortened value={inFull}>
              <LongText code>{asText(raw)}</LongText>
            </Shortened>
            <div className="buttons">
              <CopyButton text={asText(raw)} />
            </div>
          </Dialog>
        )}
      </>
    );
  },
);

const inFull = { all: true, report() {} };

const headers = ["from", "to", "cc", "bcc", "subject"] as const;

/** An email looks like one. Whatever else it carries is listed below it. */
function Arguments({ parts, root }: { parts: readonly Part[]; root: Json }) {
  const w = useWords("action");
  const named = (name: string) =>
    parts.find(
      ({ location }) =>
        location.length === 1 && location[0] === name && valueAt(root, location) !== undefined,
    );
  const body = named("body") ?? named("text") ?? named("html");
  if (!body || named("to")?.type !== "email") return <Parts parts={parts} root={root} />;
  const used = [body, ...headers.map(named)];
  const value = (part: Part) => <Value part={part} value={valueAt(root, part.location)} />;
  return (
    <>
      <div className="email">
        <dl>
          {headers.map((name) => {
            const part = named(name);
            return (
              part && (
                <Pair key={name} name={w.email[name]}>
                  {value(part)}
                </Pair>
              )
            );
          })}
        </dl>
        <div className="body">{value(body)}</div>
      </div>
      <Parts parts={parts.filter((part) => !used.includes(part))} root={root} />
    </>
  );
}

export function Result({ action: { result } }: { action: Action }) {
  const w = useWords("action");
  return result === undefined ? null : (
    <Card title={w.result}>
      <LongText code>{asText(result)}</LongText>
    </Card>
  );
}
