import { MessageSquareWarning } from "lucide-react";
import { Link } from "wouter";
import type { Appeal } from "../../../src/actions/appeal-view.ts";
import { shownState } from "../../../src/actions/state.ts";
import { useChoice } from "../app/address.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { usePages } from "../app/server.ts";
import { TimeLeft } from "../ui/action-row.tsx";
import { Select } from "../ui/controls.tsx";
import { Badge, Empty, Loaded, More, Page } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

const tones = { open: "warn", upheld: "neutral", overturned: "info" } as const;

export function Appeals() {
  const w = useWords("appeals");
  const c = useWords("common");
  const [chosen, setState] = useChoice("state", ["open", "answered"]);
  const state = chosen || "open";
  const { query, items } = usePages("appeals", { state });
  return (
    <Page title={c.pages.appeals} lead={w.lead}>
      <div className="filters">
        <Select
          bare
          label={w.which}
          value={state}
          onChange={setState}
          options={[
            ["open", w.lists.open],
            ["answered", w.lists.answered],
          ]}
        />
      </div>
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty icon={MessageSquareWarning} title={w.none[state]} hint={w.noneHint} />
          ) : (
            <ul className="card rows">
              {items.map((appeal) => (
                <AppealRow key={appeal.action.id} appeal={appeal} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  );
}

function AppealRow({ appeal }: { appeal: Appeal }) {
  const w = useWords("appeals");
  const c = useWords("common");
  const format = useFormat();
  const { action, state, overdue } = appeal;
  const shown = shownState(action.state, action.decision === "observe");
  return (
    <li className="row">
      <span className="glyph">
        <MessageSquareWarning />
      </span>
      <div className="about">
        <Link href={`/appeals/${action.id}`} className="summary">
          <Text>{action.summary}</Text>
        </Link>
        <p className="meta">
          <Text>
            {`${action.agent} · ${c.states[shown]} · ${w.filed(format.time(appeal.filedAt))}`}
          </Text>
        </p>
      </div>
      <div className="end">
        {state === "open" && !overdue ? (
          <TimeLeft until={Date.parse(appeal.answerBy)} />
        ) : (
          <AppealBadges appeal={appeal} />
        )}
      </div>
    </li>
  );
}

export function AppealBadges({ appeal: { state, overdue } }: { appeal: Appeal }) {
  const w = useWords("appeals");
  if (state === "open" && overdue) return <Badge tone="bad">{w.overdue}</Badge>;
  return (
    <>
      <Badge tone={tones[state]}>{w.states[state]}</Badge>
      {overdue && <Badge tone="warn">{w.late}</Badge>}
    </>
  );
}
