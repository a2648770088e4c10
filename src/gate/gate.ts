import type { Action } from "../actions/action.ts";
import { applyOptions, check } from "../actions/inputs.ts";
import { type Client, clientOver } from "../client/client.ts";
import type { Jwks } from "../grants/signing-key.ts";
import { DEFAULT_TENANT, type KeyActor, operator } from "../people/actor.ts";
import { label } from "../people/inputs.ts";
import type { Policy as CompiledPolicy } from "../policy/policy.ts";
import type { ApplyOptions } from "./activate.ts";
import { apiFor } from "./api.ts";
import { type Audit, publicAudit } from "./audit.ts";
import { keyedHash } from "./context.ts";
import type { Core } from "./core.ts";
import { type EraseInput, type Erasure, eraseSubject } from "./privacy/erase.ts";
import { type EvidenceInput, evidencePack } from "./privacy/evidence.ts";
import { applyRetention, type Expired } from "./privacy/retention.ts";
import { proposeOnceIn } from "./propose-once.ts";
import type { Policy } from "./public-policy.ts";

export interface InTenant {
  /** `default` if not given. */
  tenant?: string | undefined;
}

/** A gate embedded in this process. Whoever holds it is trusted as its operator. */
export interface Gate {
  /** Proposes under this name and runs its own calls. Its facts and `user` count as attested. */
  agent(name: string, options?: InTenant): Client;
  /** Claims and runs any agent's approved actions, or only those of `tools`. */
  executor(name?: string, options?: InTenant & { tools?: readonly string[] | undefined }): Client;
  /** Acts as the person whose token this is. The token is checked on every call. */
  reviewer(token: string): Client;
  /**
   * Manages people, keys, holds and freezes. It is no person, so it cannot vote. It overrides
   * `administration`, with a warning and an entry in the log each time.
   */
  admin(options?: InTenant): Client;
  /** Issues a token to someone in the directory. */
  token(email: string, options?: InTenant): Promise<string>;
  /**
   * Activates a policy for every process on this store. An invalid one changes nothing. Under
   * `administration` a looser one waits, and this resolves to its action.
   */
  applyPolicy(policy: string | Policy, options?: ApplyOptions): Promise<Action | undefined>;
  /** The active policy. */
  policy(): Promise<Policy>;
  /** The public keys that verify grants and checkpoints. */
  jwks(): Jwks;
  readonly audit: Audit;
  /** Removes a target's, recipient's or user's data. The log still verifies, and no limit is reset. */
  erase(input: EraseInput & InTenant): Promise<Erasure>;
  /** Erases what is past the policy's retention periods. An open gate does this hourly. */
  applyRetention(): Promise<Expired>;
  /** The lines of an evidence pack of one subject's or one period's decisions. Audited. */
  evidence(input: EvidenceInput & InTenant): AsyncIterable<string>;
  /** Applies deadlines that have passed. The gate does this by itself too. */
  sweep(): Promise<void>;
  /** Ends waits, finishes the writes in hand and closes the store. */
  close(): Promise<void>;
}

const cores = new WeakMap<Gate, Core>();

export function coreOf(gate: Gate): Core {
  const core = cores.get(gate);
  if (!core) throw new TypeError("This is not a gate from openGate.");
  return core;
}

export async function policyFrom(policy: string | Policy): Promise<CompiledPolicy> {
  if (typeof policy !== "string") return (await import("./public-policy.ts")).compiled(policy);
  const { loadPolicy } = await import("../files/load-policy.ts");
  return loadPolicy(policy);
}

export function gateOver(core: Core): Gate {
  const tenantOf = (options?: InTenant) =>
    check(label, options?.tenant ?? DEFAULT_TENANT, "tenant");
  const operatorOf = (options?: InTenant) => operator(tenantOf(options), "embedded");

  function program(
    given: string,
    rights: Pick<KeyActor, "roles" | "tools" | "ownOnly">,
    options?: InTenant,
  ): Client {
    const name = check(label, given, "name");
    const tenant = tenantOf(options);
    const id = `emb_${keyedHash(core.keyring, tenant, ["embedded", name])}`;
    const actor: KeyActor = { kind: "key", id, tenant, name, channel: "embedded", ...rights };
    return clientOver(core.api(actor), proposeOnceIn(core, actor));
  }

  const gate: Gate = {
    agent: (name, options) =>
      program(name, { roles: ["agent", "executor", "attest"], ownOnly: true }, options),
    executor: (name = "executor", options) =>
      program(name, { roles: ["executor"], tools: options?.tools }, options),
    reviewer: (token) => clientOver(apiFor(core, () => core.authenticate(token, "embedded"))),
    admin: (options) =>
      clientOver(core.api({ ...operatorOf(options), override: "gate.admin() was called." })),
    token: (email, options) => core.issue(operatorOf(options), email, "token"),
    applyPolicy: async (policy, options) =>
      core.applyPolicy(
        await policyFrom(policy),
        "embedded",
        typeof policy === "string" ? policy : undefined,
        check(applyOptions, options ?? {}),
      ),
    policy: () => core.policy(),
    jwks: () => core.keyring.jwks(),
    audit: publicAudit(core.audit, () => core.keyring.jwks()),
    erase: async ({ tenant, ...input }) => eraseSubject(core, operatorOf({ tenant }), input),
    applyRetention: () => applyRetention(core),
    evidence: ({ tenant, ...input }) => evidencePack(core, operatorOf({ tenant }), input),
    sweep: () => core.sweep(),
    close: () => core.close(),
  };
  cores.set(gate, core);
  return gate;
}
