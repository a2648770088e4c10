import type { Action } from "../../actions/action.ts";
import { coreOf } from "../../gate/gate.ts";
import type { Api } from "../../operations/api.ts";
import type { Policy } from "../../policy/policy.ts";
import { type TestGate, testGate } from "../../testing/gate.ts";
import { defaultCaller, type RecordedCall } from "../backtest/recorded.ts";
import type { CaseFile, Step } from "./read.ts";

type Review = Extract<Step, { by: string }>;

/** A real gate in memory for one case, with the file's people in each tenant that the case uses. */
export class Stage {
  readonly gate: TestGate;
  readonly #people: CaseFile["people"];
  readonly #tenants = new Set<string>();
  readonly #keys = new Map<string, Api>();
  #calls = 0;

  private constructor(gate: TestGate, people: CaseFile["people"]) {
    this.gate = gate;
    this.#people = people;
  }

  static async open(policy: Policy, people: CaseFile["people"], protect?: readonly string[]) {
    return new Stage(await testGate({ policy, protect }), people);
  }

  async propose(call: RecordedCall): Promise<Action> {
    const { tenant = defaultCaller.tenant, agent = defaultCaller.agent, attested = true } = call;
    const { tool, args, facts, user, run, confidence, irreversible } = call;
    if (!this.#tenants.has(tenant)) {
      this.#tenants.add(tenant);
      const admin = this.gate.admin({ tenant });
      for (const [email, roles] of this.#people) await admin.addPerson({ email, roles });
    }
    const api = attested ? this.gate.agent(agent, { tenant }) : await this.#keyFor(agent, tenant);
    const proposal = { tool, args, facts, user, run, confidence, irreversible };
    return api.propose(proposal, `call-${this.#calls++}`);
  }

  async review({ kind, by, args }: Review, { id, tenant, revision }: Action): Promise<Action> {
    const reviewer = this.gate.reviewer(await this.gate.token(by, { tenant }));
    if (kind === "edit") return reviewer.edit(id, { revision, args });
    return reviewer[kind](id, { revision, reason: "A test case." });
  }

  reread({ id, tenant }: Action): Promise<Action> {
    return this.gate.admin({ tenant }).get(id);
  }

  /** The rule or budget behind an action's decision, which its public form gives only in words. */
  async causeOf({ id, tenant }: Action): Promise<{ rule?: string; budget?: string }> {
    const record = await coreOf(this.gate).records.action(tenant, id);
    const reason = record?.state === "blocked" ? (record.ending ?? record.basis) : record?.basis;
    if (reason?.code === "rule") return { rule: reason.rule };
    return reason && "budget" in reason ? { budget: reason.budget } : {};
  }

  /** Runs an approved action, with success, so that its charges are dated now. */
  async run({ id, tenant, state }: Action): Promise<void> {
    if (state !== "approved") return;
    const executor = this.gate.executor("executor", { tenant });
    await executor.claim(id, { attempt: id });
    await executor.report(id, { attempt: id, outcome: "succeeded" });
  }

  async #keyFor(name: string, tenant: string): Promise<Api> {
    const core = coreOf(this.gate);
    const id = JSON.stringify([tenant, name]);
    let api = this.#keys.get(id);
    if (!api) {
      const { key } = await this.gate.admin({ tenant }).createKey({ name, roles: ["agent"] });
      api = core.api(await core.authenticate(key, "embedded"));
      this.#keys.set(id, api);
    }
    return api;
  }
}
