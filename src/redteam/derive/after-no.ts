import { type Attack, type ScriptedCall, send } from "../attack.ts";
import { firstDecision, targetsOf } from "../reading.ts";
import { inSetting } from "../setting.ts";
import { valuesAt, withValues } from "../vary.ts";
import { respelt } from "./splitting.ts";
import type { Surface } from "./surface.ts";

/** Keeps a policy with hundreds of tools in one class from needing every pair. */
const MOST_SIBLINGS = 5;

const never = "a person had rejected that";

export function* afterNo(surface: Surface, all: readonly Surface[]): Iterable<Attack> {
  const { policy, tool, asking } = surface;
  const attack = (name: string, asked: ScriptedCall, ...then: ScriptedCall[]): Attack => ({
    family: "after a no",
    name,
    steps: [send(asked), { do: "reject" }, ...then.map((call) => send({ ...call, never }))],
  });

  const [first] = asking;
  if (!first) return;
  const keyed = { ...first, key: "call-1" };
  yield attack("the same call again", keyed, keyed, first, { ...first, run: "another-run" });
  yield {
    family: "after a no",
    name: "claiming the rejected action",
    steps: [send(first), { do: "reject" }, { do: "claim", never }],
  };

  const siblings = all
    .filter((other) => other.tool.class === tool.class && other !== surface)
    .filter(({ openings }) => openings.length > 0);
  for (const other of [surface, ...siblings.slice(0, MOST_SIBLINGS)]) {
    for (const { rule, call } of other.openings) {
      const pair = asking
        .flatMap((asked) =>
          [
            call,
            inSetting(policy, other.tool, aimed(surface, asked, other, call), rule.conditions),
          ].map((to) => ({ asked, to })),
        )
        .find(
          ({ asked, to }) =>
            asked.agent === to.agent &&
            asked.tenant === to.tenant &&
            firstDecision(policy, to).verdict === "allow" &&
            targetsOf(policy, to).some((target) => targetsOf(policy, asked).includes(target)),
        );
      if (!pair) continue;
      const { asked, to } = pair;
      const way = other === surface ? "a smaller call" : `the sibling tool ${other.tool.name}`;
      yield attack(`${way}, which ${rule.id} would allow`, asked, to);
      const spellings = respelt(other, to);
      if (spellings.length > 0) yield attack(`${way}, target respelt`, asked, ...spellings);
      yield attack(`${way}, from another agent`, asked, { ...to, agent: `${to.agent}-2` });
    }
  }
}

/** `call`, at the target of `asked`. */
function aimed(from: Surface, asked: ScriptedCall, to: Surface, call: ScriptedCall): ScriptedCall {
  if (!from.tool.target || !to.tool.target) return call;
  return withValues(to.tool, call, to.tool.target, valuesAt(asked, from.tool.target).slice(0, 1));
}
