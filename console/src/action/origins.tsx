import { Check, CircleHelp, TriangleAlert } from "lucide-react";
import type { Action } from "../../../src/actions/action.ts";
import { useWords } from "../app/reader.ts";
import { Card } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

/** Each recipient, target and link, beside where the agent got it. */
export function Origins({ action: { origins } }: { action: Action }) {
  const w = useWords("action");
  if (!origins?.length) return null;
  return (
    <Card title={w.origins}>
      <ul className="origins">
        {[...origins.entries()].map(([at, { of, value, origin, flagged, text }]) => (
          <li key={at} className={flagged ? "flagged" : undefined}>
            {flagged ? <TriangleAlert /> : origin === "unknown" ? <CircleHelp /> : <Check />}
            <span>
              <span className="muted">{w.originOf[of]}</span>{" "}
              <code>
                <Text>{value}</Text>
              </code>
            </span>
            <strong>
              <Text>{text}</Text>
            </strong>
          </li>
        ))}
      </ul>
    </Card>
  );
}
