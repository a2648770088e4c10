import type { Asking, PolicyTable } from "../../../src/operations/console-replies.ts";
import type { Verdict } from "../../../src/policy/decision.ts";
import { dimensions, Pips } from "../action/background.tsx";
import { PolicyHistory } from "../administration/history.tsx";
import { Proposals } from "../administration/proposals.tsx";
import { Waiting } from "../administration/waiting.tsx";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { Badge, Loaded, Page, type Tone } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

type Tool = PolicyTable["tools"][number];

const tones: Record<Tool["otherwise"], Tone> = {
  allow: "good",
  allowance: "good",
  ask: "warn",
  block: "bad",
};

/** The order in which rules win. */
const strictness: Verdict[] = ["block", "ask", "allow"];

export function Policy() {
  const w = useWords("oversight");
  const c = useWords("common");
  const a = useWords("administration");
  const { seesTenant } = useMe();
  return (
    <Page title={c.pages.policy} lead={w.policyLead}>
      <Waiting kind="policy" />
      <Loaded query={useLive("policy")}>
        {({ tools, hash, administration }) => (
          <>
            <table className="card policy">
              <thead>
                <tr>
                  <th>{c.tool}</th>
                  <th>{w.risk}</th>
                  <th>{w.decides}</th>
                  <th>{w.approvers}</th>
                </tr>
              </thead>
              <tbody>
                {tools.map((tool) => (
                  <ToolRow key={tool.name} tool={tool} />
                ))}
              </tbody>
            </table>
            <p className="muted">
              {w.version} <code>{hash.slice(0, 12)}</code>.{" "}
              <Text>
                {administration
                  ? a.guarded(administration.quorum, administration.approvers)
                  : a.unguarded}
              </Text>
            </p>
            {seesTenant && (
              <div key={hash} className="stack">
                <Proposals />
                <PolicyHistory active={hash} />
              </div>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function ToolRow({ tool }: { tool: Tool }) {
  const { observed } = useWords("common");
  const w = useWords("oversight");
  const a = useWords("action");
  const format = useFormat();
  const { risk, asking, standing, otherwise } = tool;
  const rules = tool.rules.toSorted(
    (x, y) => strictness.indexOf(x.verdict) - strictness.indexOf(y.verdict),
  );
  const within = (budgets: string[]) =>
    budgets.length > 0 && <small>{w.within(budgets.join(", "))}</small>;
  return (
    <tr>
      <th scope="row">
        <Text>{tool.name}</Text>
        <small>
          <Text>{tool.class}</Text>
        </small>
        {tool.observe && <Badge tone="warn">{observed}</Badge>}
      </th>
      <td>
        <span className="risk">
          {dimensions.map((name) => (
            <Pips
              key={name}
              score={risk[name]}
              label={`${a.dimensions[name]}: ${a.outOfTwo(risk[name])}`}
            />
          ))}
        </span>
      </td>
      <td>
        <ul className="rules">
          {rules.map((rule) => (
            <li key={rule.id}>
              <Badge tone={tones[rule.verdict]}>{w.verdicts[rule.verdict]}</Badge>
              <span>
                {rule.conditions.length === 0 && w.always}
                {[...rule.conditions.entries()].map(([at, { subject, test, operand }]) => (
                  <span key={at}>
                    {at === 0 ? w.if : w.and} {subject && <code>{subject}</code>} {w.tests[test]}{" "}
                    <strong>
                      <Text>{operand}</Text>
                    </strong>{" "}
                  </span>
                ))}
                {rule.asking && <Asks asking={rule.asking} />}
                {rule.copilot && <small>{w.copilot}</small>}
                {within(rule.budgets)}
                {rule.reason && (
                  <small>
                    <Text>{rule.reason}</Text>
                  </small>
                )}
              </span>
            </li>
          ))}
          <li>
            <Badge tone={tones[otherwise]}>
              {w.verdicts[otherwise === "allowance" ? "allow" : otherwise]}
            </Badge>
            <span>
              {otherwise === "allowance" ? w.whileRoom : rules.length > 0 ? w.otherwise : w.always}
              {tool.copilot && otherwise.startsWith("allow") && <small>{w.copilot}</small>}
              {within(tool.budgets)}
            </span>
          </li>
        </ul>
      </td>
      <td>
        {asking.seats.length > 0 && otherwise !== "block" && (
          <>
            <Asks asking={asking} />
            {standing && (
              <small>
                {w.mayStand(
                  [
                    format.duration(standing.until),
                    w.calls(standing.calls, format.count(standing.calls)),
                    ...(standing.amount
                      ? [`${format.count(standing.amount)} ${standing.currency ?? w.inItsCurrency}`]
                      : []),
                  ].join(", "),
                )}
              </small>
            )}
          </>
        )}
      </td>
    </tr>
  );
}

function Asks({ asking: { seats, timeout, escalate, suggests } }: { asking: Asking }) {
  const w = useWords("oversight");
  const format = useFormat();
  const terms = [
    seats.map(({ role, people }) => `${role} (${w.people(people)})`).join(" + "),
    w.expires(format.duration(timeout)),
    escalate && w.escalates(format.duration(escalate.after), escalate.to),
    suggests && w.suggests,
  ];
  return (
    <small>
      <Text>{terms.filter(Boolean).join(" · ")}</Text>
    </small>
  );
}
