import { Gauge } from "lucide-react";
import type { BudgetUse } from "../../../src/operations/console-replies.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { Badge, Card, Empty, Loaded, Page } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const NEARLY_SPENT = 0.8;

export function Budgets() {
  const w = useWords("oversight");
  return (
    <Page title={useWords("common").pages.budgets} lead={w.budgetsLead}>
      <Loaded query={useLive("budgets")}>
        {(budgets) =>
          budgets.length === 0 ? (
            <Empty icon={Gauge} title={w.noBudgets} />
          ) : (
            <div className="grid">
              {budgets.map((budget) => (
                <Budget key={budget.name} budget={budget} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Budget({
  budget: { name, limit, currency, per, window, cap, hidden, foreign, partial, counters },
}: {
  budget: BudgetUse;
}) {
  const w = useWords("oversight");
  const format = useFormat();
  const units = (minor: number) =>
    currency ? format.money({ minor, currency }) : w.calls(minor, format.count(minor));
  return (
    <Card
      title={name}
      lead={w.limit(units(limit), w.per[per], format.duration(window))}
      tools={<Badge tone={cap ? "info" : "neutral"}>{cap ? w.cap : w.allowance}</Badge>}
    >
      {counters.length === 0 && !partial && (
        <p className="muted">{hidden ? w.hiddenUse : foreign ? w.foreignUse : w.unused}</p>
      )}
      {partial && <p className="muted">{w.partialUse}</p>}
      {[...counters.entries()].map(([at, { holder, used }]) => (
        <div key={at} className="use">
          <Text>{per === "tenant" ? w.everyAgent : holder}</Text>
          <span>
            <strong>{units(used)}</strong> · {limit > 0 ? Math.floor((used * 100) / limit) : 100}%
          </span>
          <progress
            className={used >= limit * NEARLY_SPENT ? "high" : undefined}
            aria-label={holder}
            max={limit}
            value={used}
          />
        </div>
      ))}
    </Card>
  );
}
