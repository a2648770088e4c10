import { Link } from "wouter";
import { useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { Notice } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

/** The changes of one kind that wait, on the page whose list does not show them yet. */
export function Waiting({ kind }: { kind: "policy" | "person" | "key" }) {
  const w = useWords("administration");
  const query = { scope: "all", agent: "askfirst", tool: `askfirst.${kind}` };
  const rows = useLive("inbox", query).data?.items ?? [];
  if (rows.length === 0) return null;
  return (
    <Notice tone="warn" role="status">
      {w.waiting}
      <ul className="listed">
        {rows.map(({ id, summary }) => (
          <li key={id}>
            <Link href={`/actions/${id}`}>
              <Text>{summary}</Text>
            </Link>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
