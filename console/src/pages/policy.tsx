import type { PolicyTable } from "../../../src/operations/console-replies.ts";
import type { Verdict } from "../../../src/policy/decision.ts";
import { dimensions, Pips } from "../action/background.tsx";
import { useFormat, useWords } from "../app/reader.ts";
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
  return (
    <Page title={c.pages.policy} lead={w.policyLead}>
      <Loaded query={useLive("policy")}>
        {({ tools, hash }) => (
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
              {w.version} <code>{hash.slice(0, 12)}</code>
            </p>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function ToolRow({ tool }: { tool: Tool }) {
  const w = useWords("oversight");
  const a = useWords("action");
  const c = useWords("common");
  const format = useFormat();
  const { risk, approvers, quorum, mode, otherwise } = tool;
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
                {(rule.quorum || rule.approvers) && (
                  <small>
                    {[rule.quorum && w.people(rule.quorum), rule.approvers]
                      .filter(Boolean)
                      .join(" · ")}
                  </small>
                )}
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
              {within(tool.budgets)}
            </span>
          </li>
        </ul>
      </td>
      <td>
        {approvers && otherwise !== "block" && (
          <>
            <Text>{approvers}</Text>
            <small>
              {[
                w.people(quorum),
                format.duration(tool.timeout),
                mode !== "approve" && c.modes[mode],
              ]
                .filter(Boolean)
                .join(" · ")}
            </small>
          </>
        )}
      </td>
    </tr>
  );
}
