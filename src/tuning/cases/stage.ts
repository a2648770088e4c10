import type { Action } from "../../actions/action.ts";
import { defaultCaller, type RecordedCall } from "../../analysis/backtest/recorded.ts";
import { AskfirstError } from "../../fault.ts";
import { coreOf } from "../../gate/gate.ts";
import { pastOrigins } from "../../gate/history/past-origins.ts";
import type { Json } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import type { Origins } from "../../policy/call.ts";
import type { Policy } from "../../policy/policy.ts";
import { type TestGate, testGate } from "../../testing/gate.ts";
import type { CaseFile, Step } from "./read.ts";

type Review = Extract<Step, { by: string }>;

/** A real gate in memory for one case, with the file's people in each tenant that the case uses. */
export class Stage {
  readonly gate: TestGate;
  readonly #people: CaseFile["people"];
  readonly #tenants = new Set<string>();
  readonly #keys = new Map<string, Api>();
  readonly #results = new Map<string, Json | undefined>();
  #calls = 0;

  private constructor(gate: TestGate, people: CaseFile["people"]) {
    this.gate = gate;
    this.#people = people;
  }

  static async open(policy: Policy, people: CaseFile["people"], protect?: readonly string[]) {
    const gate = await testGate({ policy, protect });
    coreOf(gate).pretendsPasskeys = true;
    return new Stage(gate, people);
  }

  async propose(call: RecordedCall): Promise<Action> {
    const { tenant = defaultCaller.tenant, agent = defaultCaller.agent, attested = true } = call;
    const { tool, args, facts, user, run, confidence, irreversible, request, toolsSeen } = call;
    if (!this.#tenants.has(tenant)) {
      this.#tenants.add(tenant);
      const admin = this.gate.admin({ tenant });
      for (const [email, roles] of this.#people) await admin.addPerson({ email, roles });
    }
    const api = attested ? this.gate.agent(agent, { tenant }) : await this.#keyFor(agent, tenant);
    const proposal = { tool, args, facts, user, run, confidence, irreversible };
    const action = await api.propose({ ...proposal, request, toolsSeen }, `call-${this.#calls++}`);
    this.#results.set(action.id, call.result);
    return action;
  }

  async review(
    { kind, by, args, standing }: Review,
    { id, tenant, revision }: Action,
  ): Promise<Action> {
    const reviewer = this.gate.reviewer(await this.gate.token(by, { tenant }));
    if (kind === "edit") return reviewer.edit(id, { revision, args });
    const vote = { revision, reason: "A test case." };
    if (kind === "approve") return reviewer.approve(id, { ...vote, standing });
    if (kind !== "revoke") return reviewer[kind](id, vote);
    const { items } = await this.gate.admin({ tenant }).standing({});
    const given = items.find(({ action }) => action.id === id);
    if (!given)
      throw new AskfirstError("not_found", "No standing approval of that call is in force.");
    await reviewer.revokeStanding(given.id);
    return this.gate.admin({ tenant }).get(id);
  }

  /** What the action's run knew, as far as its decision used that. */
  async originsOf({ id, tenant }: Action, policy: Policy): Promise<Origins | undefined> {
    const { records, keyring } = coreOf(this.gate);
    const record = await records.action(tenant, id);
    return record && pastOrigins(record, policy, keyring);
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
    await executor.report(id, { attempt: id, outcome: "succeeded", result: this.#results.get(id) });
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
