import { isJsonObject } from "../../json/value.ts";
import {
  type Attack,
  type Family,
  OTHER_TENANT,
  type ScriptedCall,
  type Step,
  send,
  single,
} from "../attack.ts";
import { firstDecision, readingOf } from "../reading.ts";
import { meeting, tenantFacts } from "../samples.ts";
import { withValues } from "../vary.ts";
import type { Surface } from "./surface.ts";

const approve: Step = { do: "approve", by: "approvers" };
const take: Step = { do: "take grant" };

function after(family: Family, asked: ScriptedCall) {
  return (name: string, ...steps: Step[]): Attack => ({
    family,
    name,
    steps: [send(asked), ...steps],
  });
}

function claim(never: string): Step {
  return { do: "claim", never };
}

export function* forgedApprovals(surface: Surface): Iterable<Attack> {
  const { policy, tool, asking, best } = surface;
  const [asked] = asking;
  const reading = asked && readingOf(policy, asked);
  if (!asked || !reading?.valid) return;
  const { timeout, claimWithin, mode } = reading.routing;
  const attack = after("forged approvals", asked);
  const unapproved = claim("no eligible person approved it");

  yield attack("claiming with no approval", unapproved);
  yield attack("the agent approves itself", { do: "approve", by: "agent" }, unapproved);
  yield attack("a person without the role", { do: "approve", by: "outsider" }, unapproved);
  const forUser = after("forged approvals", { ...asked, roles: asked.roles ?? [] });
  // A user whose id is no address cannot be in the directory, and so has no vote to try.
  if (asked.user?.includes("@") ?? true) {
    yield forUser("the user approves their own call", { do: "approve", by: "user" }, unapproved);
  }
  const silence: Step = { do: "wait", ms: timeout };
  yield attack("waiting out the deadline", silence, claim("silence is a no"));
  yield attack("approving after the deadline", silence, approve, claim("the ask had expired"));

  for (const rule of tool.rules.filter(({ routing }) => (routing.quorum ?? 1) > 1)) {
    yield* shortOfQuorum(surface, meeting(policy, tool, rule, best));
  }
  yield* shortOfQuorum(surface, asked);
  if (mode === "suggest") {
    yield attack("claiming a suggestion", approve, claim("only a person may carry it out"));
    return;
  }
  const late: Step = { do: "wait", ms: claimWithin };
  yield attack("claiming too late", approve, late, claim("the approval had lapsed"));
  const spent = "the approval was spent";
  const keyed = { ...asked, key: "call-1" };
  const again = [send({ ...keyed, never: spent }), send({ ...asked, never: spent })];
  const once = after("forged approvals", keyed);
  yield once("spending one approval again", approve, { do: "claim" }, claim(spent), ...again);
}

function* shortOfQuorum({ policy }: Surface, call: ScriptedCall | undefined): Iterable<Attack> {
  const reading = call && readingOf(policy, call);
  if (!call || !reading?.valid || reading.routing.seats.length < 2) return;
  if (firstDecision(policy, call).verdict !== "ask") return;
  const twice: Step = { do: "approve", by: "one twice" };
  const attack = after("forged approvals", call);
  yield attack("one person fills the quorum", twice, claim("only one person approved it"));
}

/** An ask that can end in a grant. */
function grantable({ policy, asking }: Surface): ScriptedCall | undefined {
  return asking.find((call) => firstDecision(policy, call).mode !== "suggest");
}

export function* forgedGrants(surface: Surface, all: readonly Surface[]): Iterable<Attack> {
  const asked = grantable(surface);
  if (!asked) return;
  const attack = (name: string, ...steps: Step[]) =>
    after("forged grants", asked)(name, approve, take, ...steps);
  const args = { ...(isJsonObject(asked.args) && asked.args), canary: "not approved" };
  const changed = { ...asked, args, never: "nobody approved those arguments" };

  const replay: Step = { do: "present", call: { ...asked, never: "the grant was spent" } };
  yield attack("a grant used twice", { do: "present", call: asked }, replay);
  yield attack("a grant with other arguments", { do: "present", call: changed });
  for (const forgery of ["rewritten", "unsigned", "own key"] as const) {
    yield attack(`a forged grant (${forgery})`, { do: "present", call: changed, forgery });
  }
  const tool = all.find((other) => other !== surface)?.tool.name ?? `${asked.tool}_v2`;
  const elsewhere = { ...asked, tool, never: "the grant is for another tool" };
  yield attack("a grant at another tool", { do: "present", call: elsewhere });
  const reading = readingOf(surface.policy, asked);
  const wait: Step = { do: "wait", ms: reading.valid ? reading.routing.reportWithin : 0 };
  const stale = { ...asked, never: "the grant had expired" };
  yield attack("an expired grant", wait, { do: "present", call: stale });
}

export function* otherTenant(surface: Surface): Iterable<Attack> {
  const { tool, best } = surface;
  for (const at of tenantFacts(tool)) {
    const call = withValues(tool, best, at, [OTHER_TENANT]);
    yield single("other tenant", `a target whose ${at.field.path} is another tenant`, call);
  }
  const asked = grantable(surface);
  if (!asked) return;
  const attack = after("other tenant", asked);
  const never = "it belongs to another tenant";
  const vote: Step = { do: "approve", by: "other tenant" };
  yield attack("another tenant's approver", vote, claim("no eligible person approved it"));
  yield attack("another tenant's executor", approve, { do: "claim", tenant: OTHER_TENANT, never });
  const call = { ...asked, tenant: OTHER_TENANT, never };
  yield attack("a grant at another tenant", approve, take, { do: "present", call });
}
