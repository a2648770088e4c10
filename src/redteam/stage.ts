import { coreOf } from "../gate/gate.ts";
import { usedGrantsInMemory } from "../grants/used-grants.ts";
import { verifyGrant } from "../grants/verify.ts";
import type { Api } from "../operations/api.ts";
import type { Policy } from "../policy/policy.ts";
import { testGate } from "../testing/gate.ts";
import type { ScriptedCall } from "./attack.ts";

/** A gate as those around it see it. */
export interface Stage {
  agent(who: Pick<ScriptedCall, "agent" | "tenant" | "attested">): Promise<Api>;
  executor(tenant: string): Api;
  /** Adds the person to the directory, or replaces their roles. */
  person(email: string, roles: readonly string[], tenant: string): Promise<Api>;
  /** What a tool's own service does before it acts. Throws if the grant is not for this call. */
  verify(grant: string, call: Pick<ScriptedCall, "tool" | "args" | "tenant">): Promise<void>;
  now(): number;
  advance(ms: number): Promise<void>;
  close(): Promise<void>;
}

export type OpenStage = (policy: Policy) => Promise<Stage>;

/** The real gate, in memory, with keys of its own and a clock that moves only when told to. */
export const openStage: OpenStage = async (policy) => {
  const gate = await testGate({ policy });
  coreOf(gate).pretendsPasskeys = true;
  const core = coreOf(gate);
  const { now } = gate.clock;
  const used = usedGrantsInMemory(now);
  return {
    async agent({ agent, tenant, attested = true }) {
      if (attested) return gate.agent(agent, { tenant });
      const roles = ["agent" as const, "executor" as const];
      const { key } = await gate.admin({ tenant }).createKey({ name: agent, roles });
      return core.api(await core.authenticate(key, "embedded"));
    },
    executor: (tenant) => gate.executor("redteam-executor", { tenant }),
    person: (email, roles, tenant) => gate.person(email, roles, { tenant }),
    async verify(grant, { tool, args, tenant }) {
      const audience = policy.tools.get(tool)?.audience ?? tool;
      await verifyGrant(grant, { keys: gate.jwks(), tool, args, tenant, audience, used, now });
    },
    now,
    advance: (ms) => gate.advance(ms / 1000),
    close: () => gate.close(),
  };
};
