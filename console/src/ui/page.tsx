import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { AskfirstError } from "../../../src/fault.ts";
import { useMe, useWords } from "../app/reader.ts";
import { hasCode } from "../app/server.ts";
import { Button } from "./controls.tsx";
import mark from "./mark.svg";
import { Text } from "./text.tsx";

export type Tone = "neutral" | "good" | "warn" | "bad" | "info";

export function Brand() {
  return (
    <p className="brand">
      <img src={mark} alt="" width={26} height={26} />
      askfirst
    </p>
  );
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · askfirst`;
  }, [title]);
}

interface Section {
  title: string;
  lead?: string | undefined;
  tools?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, lead, tools, children }: Section) {
  useTitle(title);
  return (
    <div className="page">
      <header className="heading">
        <div>
          <h1>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {tools}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, lead, tools, children, look = "" }: Section & { look?: string }) {
  return (
    <section className={`card padded ${look}`}>
      <header className="heading">
        <h2>{title}</h2>
        {tools}
        {lead && <p className="muted lead">{lead}</p>}
      </header>
      {children}
    </section>
  );
}

export function Badge({
  tone = "neutral",
  children,
}: {
  tone?: Tone | undefined;
  children: ReactNode;
}) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const noticeIcons = {
  neutral: Info,
  info: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

export function Notice({
  tone,
  role,
  children,
  tools,
}: {
  tone: Tone;
  role?: "alert" | "status";
  children: ReactNode;
  tools?: ReactNode;
}) {
  const Icon = noticeIcons[tone];
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon />
      <div>{children}</div>
      {tools}
    </div>
  );
}

/** The gate words these two for the case at hand. The others are worded here, by their code. */
const detailed = ["edit_refused", "invalid_request"];

export function Problem({ error, tools }: { error: unknown; tools?: ReactNode }) {
  const w = useWords("common");
  if (!error) return null;
  const fault = error instanceof AskfirstError ? error : undefined;
  const known: Record<string, string | undefined> = w.faults;
  return (
    <Notice tone="bad" role="alert" tools={tools}>
      {known[fault?.code ?? "internal"] ?? w.faults.internal}{" "}
      {fault && detailed.includes(fault.code) && <Text>{fault.message}</Text>}
    </Notice>
  );
}

export function Loading() {
  return (
    <p className="loading" role="status">
      {useWords("common").loading}
    </p>
  );
}

interface Read<Data> {
  data: Data | undefined;
  error: unknown;
  refetch(): unknown;
}

/** Why a read failed, if it did. No page may take the lack of an answer for an empty one. */
export function Failed({ query: { error, refetch } }: { query: Omit<Read<unknown>, "data"> }) {
  const w = useWords("common");
  const isFinal = hasCode(error, "forbidden") || hasCode(error, "not_found");
  const again = !isFinal && <Button onPress={() => refetch()}>{w.tryAgain}</Button>;
  return <Problem error={error} tools={again} />;
}

/** What a query gives, or why it has given nothing yet. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Read<Data>;
  children(data: Data): ReactNode;
}) {
  if (query.error) return <Failed query={query} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

export function Empty({
  icon: Icon,
  title,
  hint,
}: {
  icon: LucideIcon;
  title: string;
  hint?: string | undefined;
}) {
  return (
    <div className="card empty">
      <Icon />
      <strong>{title}</strong>
      {hint && <p className="muted">{hint}</p>}
    </div>
  );
}

/** For a list that shows a reviewer only their share, where "nothing" may not be so for others. */
export function NoneInScope(props: {
  icon: LucideIcon;
  title: string;
  hint?: string;
  own: string;
}) {
  const { own, ...empty } = props;
  const { ownRoles } = useWords("common");
  return useMe().seesTenant ? (
    <Empty {...empty} />
  ) : (
    <Empty icon={empty.icon} title={own} hint={ownRoles} />
  );
}

export function More({ query }: { query: UseInfiniteQueryResult }) {
  const w = useWords("common");
  if (!query.hasNextPage) return null;
  return (
    <div className="more">
      <Button isPending={query.isFetchingNextPage} onPress={() => query.fetchNextPage()}>
        {w.showMore}
      </Button>
    </div>
  );
}
