import type { Json } from "../../json/value.ts";
import type { Part } from "../../operations/console-replies.ts";
import type { Locale } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";

/** What an action's own page says beside a value, each with the name of its column. */
export function readingsOf(
  { realPaths = [], mailboxes, host = "", sql }: Part,
  name: string,
  value: Json | undefined,
  locale: Locale,
): [column: string, text: string][] {
  const { groups, readings } = words[locale];
  const outside = mailboxes?.filter(({ outside }) => outside).map(({ address }) => address);
  const all: [string, string][] = [
    [groups.columns.realPath(name), realPaths.filter((real) => real !== value).join(", ")],
    [groups.columns.outside(name), outside?.join(", ") ?? ""],
    [groups.columns.host(name), host],
    [
      groups.columns.effect(name),
      sql?.kinds.map((kind) => readings.sql.kinds[kind]).join(" ") ?? "",
    ],
  ];
  return all.filter(([, text]) => text !== "");
}

/** What that page marks in red. */
export function warningOf(
  { type, mailboxes, host, sql }: Part,
  value: Json | undefined,
  locale: Locale,
): string | undefined {
  const say = words[locale].readings;
  if (!value) return undefined;
  if (mailboxes === null) return say.unreadableAddress;
  if (type === "url" && !host) return say.notAWebAddress;
  if (sql?.all) return say.sql.missingWhere;
  return sql?.kinds.length === 0 ? say.sql.unreadable : undefined;
}
