import { Link } from "wouter";
import { useWords } from "../app/reader.ts";
import { useOnce } from "../app/server.ts";
import { Badge, Card, Loaded } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { Lines } from "./lines.tsx";

export function Proposals() {
  const w = useWords("administration");
  return (
    <Card title={w.proposals} lead={w.proposalsLead}>
      <Loaded query={useOnce("proposals")}>
        {(proposals) =>
          proposals.length === 0 ? (
            <p className="muted">{w.noProposals}</p>
          ) : (
            <ul className="versions">
              {[...proposals.entries()].map(
                ([at, { kind, tool, additions, evidence, exposure, incidents }]) => (
                  <li key={at} className="stack tight">
                    <p className="meta">
                      <strong>
                        <Text>{tool}</Text>
                      </strong>
                      <Badge tone={kind === "loosen" ? "warn" : "good"}>{w.kinds[kind]}</Badge>
                      {incidents.map((id, index) => (
                        <Link key={id} href={`/actions/${id}`}>
                          {w.incident(index + 1)}
                        </Link>
                      ))}
                    </p>
                    <Lines lines={additions} />
                    <h3 className="eyebrow">{w.evidence}</h3>
                    <Lines lines={evidence} />
                    <h3 className="eyebrow">{exposure.heading}</h3>
                    <Lines lines={exposure.lines} />
                  </li>
                ),
              )}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
