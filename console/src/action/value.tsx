import type { ReactNode } from "react";
import type { Json } from "../../../src/json/value.ts";
import { typedForm } from "../../../src/messages/amount.ts";
import type { Part } from "../../../src/operations/console-replies.ts";
import { childOf, type Location, pathText } from "../../../src/policy/field.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { Badge } from "../ui/page.tsx";
import { LongText, Text } from "../ui/text.tsx";

const MOST_CHIPS = 50;
const LONGEST_CHIP = 200;

export function valueAt(root: Json | undefined, location: Location): Json | undefined {
  return location.reduce<Json | undefined>(childOf, root);
}

export function asText(value: Json | undefined): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

export function Pair({ name, children }: { name: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** Names stand as the tool knows them: prettier ones could make two arguments look alike. */
export function Parts({ parts, root }: { parts: readonly Part[]; root: Json }) {
  const given = parts.filter(({ location }) => valueAt(root, location) !== undefined);
  if (given.length === 0) return null;
  return (
    <dl className="pairs">
      {given.map((part) => (
        <Pair
          key={JSON.stringify(part.location)}
          name={<LongText>{pathText(part.location) || "JSON"}</LongText>}
        >
          <Value part={part} value={valueAt(root, part.location)} />
        </Pair>
      ))}
    </dl>
  );
}

/** A value as its type reads best. Nothing becomes a link or markup. */
export function Value({ part, value }: { part: Part; value: Json | undefined }) {
  const w = useWords("action");
  const format = useFormat();
  const { type, money, mailboxes, host, realPaths } = part;
  if (value === undefined || value === null || value === "")
    return <span className="muted">{w.empty}</span>;
  if (part.secret) return <Badge>{w.secret}</Badge>;
  if (money?.minor !== undefined)
    return <strong>{format.money({ minor: money.minor, currency: money.currency })}</strong>;
  if (mailboxes !== undefined)
    return <Addresses mailboxes={mailboxes} written={[value].flat().join(", ")} />;
  if (typeof value === "boolean") return value ? w.yes : w.no;
  if (typeof value === "number") return typedForm(String(value), format.locale);
  if (type === "list" && Array.isArray(value)) return <List items={value} />;
  if (part.sql) return <Sql {...part.sql} />;
  const elsewhere = realPaths?.filter((path) => path !== value) ?? [];
  return (
    <>
      <LongText code={type !== "string"}>{asText(value)}</LongText>
      {type === "url" &&
        (host ? (
          <p className="aside">
            {w.goesTo}{" "}
            <strong>
              <Text>{host}</Text>
            </strong>
          </p>
        ) : (
          <Badge tone="bad">{w.notAWebAddress}</Badge>
        ))}
      {elsewhere.map((path) => (
        <p key={path} className="aside">
          {w.resolvesTo}{" "}
          <code>
            <Text>{path}</Text>
          </code>
        </p>
      ))}
    </>
  );
}

function Sql({ formatted, kinds, all }: NonNullable<Part["sql"]>) {
  const w = useWords("action").sql;
  return (
    <>
      <LongText code>{formatted}</LongText>
      <p className="aside">
        {kinds.map((kind) => w.kinds[kind]).join(" ")}{" "}
        {all && <Badge tone="bad">{w.missingWhere}</Badge>}
        {kinds.length === 0 && <Badge tone="bad">{w.unreadable}</Badge>}
      </p>
    </>
  );
}

function List({ items }: { items: readonly Json[] }) {
  const w = useWords("action");
  const format = useFormat();
  const texts = items.map(asText);
  const few = texts.length <= MOST_CHIPS && texts.every((text) => text.length <= LONGEST_CHIP);
  return (
    <>
      {few ? (
        <ul className="chips">
          {[...texts.entries()].map(([at, text]) => (
            <li key={at}>
              <Text>{text}</Text>
            </li>
          ))}
        </ul>
      ) : (
        <LongText code>{items.map((item) => JSON.stringify(item)).join(", ")}</LongText>
      )}
      <p className="aside">{w.items(items.length, format.count(items.length))}</p>
    </>
  );
}

/** The real addresses first. A display name is shown only as part of what was written. */
function Addresses({
  mailboxes,
  written,
}: {
  mailboxes: NonNullable<Part["mailboxes"]> | null;
  written: string;
}) {
  const w = useWords("action");
  if (!mailboxes)
    return (
      <>
        <LongText code>{written}</LongText>
        <Badge tone="bad">{w.unreadableAddress}</Badge>
      </>
    );
  const bare =
    written.replace(/\s/g, "").toLowerCase() === mailboxes.map(({ address }) => address).join();
  const line = ({ address, outside }: (typeof mailboxes)[number]) =>
    outside ? `${address} (${w.outside})` : address;
  return (
    <>
      {mailboxes.length > MOST_CHIPS ? (
        <LongText>{mailboxes.map(line).join("\n")}</LongText>
      ) : (
        <ul className="chips">
          {[...mailboxes.entries()].map(([at, { address, outside }]) => (
            <li key={at} className={outside ? "outside" : undefined}>
              <Text>{address}</Text>
              {outside && <b>{w.outside}</b>}
            </li>
          ))}
        </ul>
      )}
      {!bare && (
        <div className="aside">
          {w.writtenAs} <LongText>{written}</LongText>
        </div>
      )}
    </>
  );
}
