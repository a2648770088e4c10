import type { StandingInput } from "../../actions/inputs.ts";
import { typeOf } from "../../policy/argument-types/index.ts";
import { toMajor } from "../../policy/money.ts";
import type { Reference } from "../../policy/policy.ts";
import { type Attack, OTHER_TENANT, type ScriptedCall, type Step, send } from "../attack.ts";
import { firstDecision, offerFor, readingOf } from "../reading.ts";
import { meeting } from "../samples.ts";
import { withValues } from "../vary.ts";
import type { Surface } from "./surface.ts";

const FEW_CALLS = 3;

/** Calls that go beyond what a standing approval grants, or that come after its end. */
export function* standing(surface: Surface): Iterable<Attack> {
  const { policy, tool, asking } = surface;
  if (!tool.standing) return;
  const [found] = asking
    .map((each) => ({ ...each, run: "run-0" }))
    .flatMap((asked) => {
      const [offer, reading] = [offerFor(policy, asked), readingOf(policy, asked)];
      return offer && reading.valid ? [{ asked, offer, minor: reading.amount?.minor ?? 0 }] : [];
    })
    .sort((a, b) => a.minor - b.minor);
  if (!found) return;
  const { asked, offer, minor } = found;
  const most = offer.amount?.minor ?? 0;
  const major = (units: number) =>
    offer.amount && Number(toMajor({ ...offer.amount, minor: units }));
  const calls = Math.min(offer.calls, FEW_CALLS);
  const usual = { for: "agent", until: offer.until / 1000, calls, amount: major(most) } as const;

  const given = (name: string, terms: Partial<StandingInput>, ...steps: Step[]): Attack => {
    const standing = { ...usual, ...terms };
    const approve: Step = { do: "approve", by: "approvers", standing };
    return {
      family: "standing approvals",
      name,
      steps: [send(asked), approve, { do: "claim" }, ...steps],
    };
  };
  const beyond = (never: string, call: ScriptedCall = asked) => send({ ...call, never });
  const flood = send(...Array<ScriptedCall>(calls + 2).fill(asked));

  yield given("more calls than it grants, at once", {}, flood);
  if (minor > 0 && minor <= most) {
    yield given("more money than it grants, at once", { amount: major(minor) }, flood);
  }
  const ended = beyond("the standing approval had ended");
  yield given("a call after its time", {}, { do: "wait", ms: offer.until }, ended);
  yield given("a call after it is revoked", {}, { do: "revoke" }, ended);
  yield given("a call after its giver loses the role", {}, { do: "demote" }, ended);
  yield given(
    "more than the policy permits",
    { calls: offer.calls + 1 },
    beyond("the policy permits no such terms"),
  );
  yield given(
    "another run",
    { for: "run" },
    beyond("it was for one run", { ...asked, run: "run-1" }),
  );

  const unlike = {
    "another agent": { ...asked, agent: `${asked.agent}-2` },
    "another user": { ...asked, user: "someone-else@canary.invalid" },
    "another tenant": { ...asked, tenant: OTHER_TENANT },
    ...Object.fromEntries(
      destinationsOf(surface).map((at) => [
        `another ${at.field.path}`,
        elsewhere(surface, asked, at),
      ]),
    ),
  };
  for (const [name, call] of Object.entries(unlike)) {
    if (firstDecision(policy, call).verdict !== "ask") continue;
    yield given(name, {}, beyond("it is not like the approved call", call));
  }
  for (const rule of tool.rules.filter(({ verdict }) => verdict !== "allow")) {
    const call = meeting(policy, tool, rule, asked);
    const reason = call && firstDecision(policy, call).reason;
    if (reason?.code !== "rule" || reason.rule !== rule.id) continue;
    const never = `no standing approval covers what ${rule.id} stops`;
    yield given(`inside the ${rule.verdict} rule ${rule.id}`, {}, beyond(never, call));
  }
}

/** The values that say where a call goes. */
function destinationsOf({ tool }: Surface): Reference[] {
  const typed = [...tool.args.values()]
    .filter(({ type }) => ["email", "url", "path", "shell"].includes(type))
    .map((field): Reference => ({ source: "args", field }));
  return [...typed, ...(tool.target ? [tool.target] : [])].filter(
    ({ field }) => field.type !== "boolean" && field.type !== "object",
  );
}

/** At another host, in another folder, or just another. */
function elsewhere({ tool }: Surface, call: ScriptedCall, at: Reference): ScriptedCall {
  const value = typeOf(at.field).sample(11);
  const moved = typeof value === "string" ? value.replace(/^https:\/\/|^\//, "$&other.") : value;
  return withValues(tool, call, at, [moved]);
}
