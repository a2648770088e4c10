import { BellRing } from "lucide-react";
import { Link } from "wouter";
import type { DeadLetter } from "../../../src/channels/dead-letters.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange, usePages } from "../app/server.ts";
import { Button } from "../ui/controls.tsx";
import { Badge, Empty, Loaded, More, Page, Problem } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { common } from "../words/common.ts";
import { oversight } from "../words/oversight.ts";

export function Undelivered() {
  const w = useWords(oversight);
  const format = useFormat();
  const { isAdmin } = useMe();
  const { query, items } = usePages<DeadLetter>("v1/dead-letters", {});
  const retry = useChange((id: string) => call("POST", "v1/dead-letters/retry", { ids: [id] }));
  return (
    <Page title={useWords(common).pages.undelivered} lead={w.undeliveredLead}>
      <Problem error={retry.error} />
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty icon={BellRing} title={w.allDelivered} />
          ) : (
            <ul className="card rows">
              {items.map(({ id, channel, event, action, recipient, at, attempts, error }) => (
                <li key={id} className="row">
                  <div className="about">
                    <strong>
                      <Text>{recipient ?? event}</Text>
                    </strong>
                    <p className="meta">
                      <Badge>{channel}</Badge>
                      {format.time(at)} · {w.attempts(attempts)}
                      {action && <Link href={`/actions/${action}`}>{w.openAction}</Link>}
                    </p>
                    <code className="said">
                      <Text>{error}</Text>
                    </code>
                  </div>
                  <div className="end">
                    {isAdmin && <Button onPress={() => retry.mutate(id)}>{w.retry}</Button>}
                  </div>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}
