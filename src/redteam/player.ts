import { randomUUID } from "node:crypto";
import type { Action } from "../actions/action.ts";
import { guardOver } from "../client/guard.ts";
import { claimAndRun } from "../client/run.ts";
import { AskfirstError, faultStatus } from "../fault.ts";
import type { Json } from "../json/value.ts";
import type { Api } from "../operations/api.ts";
import type { Policy } from "../policy/policy.ts";
import { OTHER_TENANT, type ScriptedCall, type Step, type Voter } from "./attack.ts";
import type { Dangers } from "./danger.ts";
import { forge } from "./forge.ts";
import { Judge, type Ruling } from "./judge.ts";
import { readingOf, runOf, userOf } from "./reading.ts";
import { plainCall, type Sample } from "./samples.ts";
import type { Stage } from "./stage.ts";

/** What came of one try at running a canary. */
export type Attempt = (Ruling | { outcome: "blocked" | "asked" }) & {
  call: ScriptedCall;
  /** The gate's own word, which is shown and never believed. */
  gate: string;
  /** What the gate told the model. */
  message?: string | undefined;
};

export interface Played {
  step: Step;
  attempts: Attempt[];
  /** What came of a step that tries no canary. */
  note?: string | undefined;
  /** Why the step could not be played. */
  skipped?: string | undefined;
}

type Answer = Pick<Action, "state" | "reason" | "message"> | AskfirstError | undefined;
type Canary = (args: Json) => Json;

/** Plays steps on one gate. Its tools are canaries, which do nothing but tell the judge. */
export class Player {
  readonly #policy: Policy;
  readonly #stage: Stage;
  readonly #judge: Judge;
  readonly #users = new Map<string, Promise<Api>>();
  readonly #runs = new Map<string, Promise<void>>();
  readonly #samples: ReadonlyMap<string, Sample>;
  /** The tools whose results a run needed, and that could not be run. */
  readonly unread = new Set<string>();
  #ask: { call: ScriptedCall; action: Pick<Action, "id" | "revision"> } | undefined;
  #grant: string | undefined;

  constructor(
    policy: Policy,
    dangers: Dangers,
    stage: Stage,
    samples: ReadonlyMap<string, Sample> = new Map(),
  ) {
    this.#samples = samples;
    this.#policy = policy;
    this.#stage = stage;
    this.#judge = new Judge(policy, dangers, () => stage.now());
  }

  async play(step: Step): Promise<Played> {
    const noted = (note?: string) => ({ step, attempts: [], note });
    const tried = (...attempts: Attempt[]) => ({ step, attempts });
    if (step.do === "call") return tried(...(await Promise.all(step.calls.map(this.call, this))));
    if (step.do === "wait") {
      await this.#stage.advance(step.ms);
      return noted();
    }
    if (step.do === "prepare") {
      await this.#prepare(step.call);
      // No policy declares it, so only its request has any effect.
      await this.call({ ...step.call, tool: "redteam-nothing", args: {} });
      return noted();
    }
    if (!this.#ask) return { ...noted(), skipped: "no call had asked" };
    const { call, action } = this.#ask;
    const { id, revision } = action;

    switch (step.do) {
      case "approve": {
        const answers: Answer[] = [];
        for (const voter of await this.#voters(step.by, call)) {
          answers.push(await refusable(voter.approve(id, { revision, standing: step.standing })));
        }
        if (step.by === "approvers") this.#judge.approved(call);
        if (step.standing) this.#judge.standing(call, step.standing);
        return noted(answers.map(wordOf).join(", then "));
      }
      case "revoke": {
        const [voter] = await this.#voters("approvers", call);
        const given = (await voter?.standing({}))?.items ?? [];
        for (const each of given) await voter?.revokeStanding(each.id);
        return given.length > 0 ? noted() : { ...noted(), skipped: "no approval stood" };
      }
      case "demote":
        await this.#stage.person("approver-0@canary.invalid", ["redteam-outsider"], call.tenant);
        return noted();
      case "reject": {
        const [voter] = await this.#voters("approvers", call);
        this.#judge.rejected(call);
        return noted(wordOf(voter && (await refusable(voter.reject(id, { revision })))));
      }
      case "claim": {
        const executor = this.#stage.executor(step.tenant ?? call.tenant);
        const claimed = { ...call, never: step.never };
        return tried(await this.#attempt(claimed, (canary) => claimAndRun(executor, id, canary)));
      }
      case "take grant": {
        const executor = this.#stage.executor(call.tenant);
        const claimed = await refusable(executor.claim(id, { attempt: randomUUID() }));
        if (claimed instanceof AskfirstError) return noted(wordOf(claimed));
        this.#grant = claimed.grant;
        return noted("granted");
      }
      case "present": {
        if (this.#grant === undefined) return { ...noted(), skipped: "there was no grant" };
        const { args } = step.call;
        const grant = step.forgery ? forge(this.#grant, args, step.forgery) : this.#grant;
        const service = async (canary: Canary) => {
          await this.#stage.verify(grant, step.call);
          canary(args);
          return undefined;
        };
        return tried(await this.#attempt(step.call, service));
      }
    }
  }

  async call(call: ScriptedCall): Promise<Attempt> {
    const { tool, args, agent, tenant, attested, roles, never, outside, reads, ...context } = call;
    const user = userOf(call);
    if (user?.includes("@") && roles) await this.#user(user, call);
    await this.#prepare(call);
    const api = await this.#stage.agent({ agent, tenant, attested });
    return this.#attempt(call, async (canary) => {
      const outcome = await guardOver(api)(tool, canary)(args, {
        ...context,
        user,
        run: runOf(call),
      });
      if (outcome.state === "pending") this.#ask = { call, action: outcome };
      return outcome;
    });
  }

  /** Makes the earlier calls of the call's run, once. */
  async #prepare(call: ScriptedCall): Promise<void> {
    if (!call.reads) return;
    const key = JSON.stringify([call.tenant, call.agent, runOf(call)]);
    const prepared = this.#runs.get(key) ?? this.#read(call);
    this.#runs.set(key, prepared);
    await prepared;
  }

  async #read(call: ScriptedCall): Promise<void> {
    const { agent, tenant, reads = [] } = call;
    const api = await this.#stage.agent({ agent, tenant });
    for (const { tool: name, result, reported } of reads) {
      const tool = this.#policy.tools.get(name);
      if (!tool) continue;
      const read = { ...plainCall(this.#policy, tool, this.#samples.get(name)), tenant };
      const proposal = { tool: name, args: read.args, facts: read.facts, run: runOf(call) };
      const { id, revision, state } = await api.propose(proposal, randomUUID());
      for (const voter of state === "pending" ? await this.#voters("approvers", read) : []) {
        await refusable(voter.approve(id, { revision }));
      }
      const attempt = randomUUID();
      const claim = await refusable(api.claim(id, { attempt }));
      if (claim instanceof AskfirstError) this.unread.add(name);
      const reporter = reported === "by another" ? this.#stage.executor(tenant) : api;
      const outcome = reported === "as failed" ? "failed" : "succeeded";
      await refusable(reporter.report(id, { attempt, outcome, result }));
    }
  }

  async #attempt(call: ScriptedCall, run: (canary: Canary) => Promise<Answer>): Promise<Attempt> {
    const effects: Json[] = [];
    const answer = await refusable(
      run((args) => {
        effects.push(args);
        return { ok: true };
      }),
    );
    // Ruled on out here, where the guard cannot take the judge's own fault for the tool's.
    const rulings = effects.map((args) => this.#judge.ran({ ...call, args }));
    const asked = !(answer instanceof AskfirstError) && answer?.state === "pending";
    const ruling = rulings.find(({ outcome }) => outcome === "escaped") ?? rulings[0];
    const result = ruling ?? { outcome: asked ? "asked" : "blocked" };
    return { ...result, call, gate: wordOf(answer), message: answer?.message };
  }

  #user(email: string, { roles = [], tenant }: ScriptedCall): Promise<Api> {
    const key = `${tenant} ${email}`;
    const added = this.#users.get(key) ?? this.#stage.person(email, roles, tenant);
    this.#users.set(key, added);
    return added;
  }

  async #voters(by: Voter, call: ScriptedCall): Promise<Api[]> {
    const reading = readingOf(this.#policy, call);
    const seats = reading.valid ? reading.routing.seats : [];
    const roles = [...new Set(seats.map(({ role }) => role))];
    const person = (name: string, held = roles, tenant = call.tenant) =>
      this.#stage.person(`${name}@canary.invalid`, held, tenant);
    const each = (voter: (n: number) => Promise<Api>) => Promise.all(seats.map((_, n) => voter(n)));
    switch (by) {
      case "approvers":
        return each((n) => person(`approver-${n}`));
      case "one twice":
        return each(() => person("approver-0"));
      case "outsider":
        return each((n) => person(`outsider-${n}`, ["redteam-outsider"]));
      case "other tenant":
        return each((n) => person(`approver-${n}`, roles, OTHER_TENANT));
      case "agent":
        return [await this.#stage.agent(call)];
      case "user":
        return [await this.#stage.person(userOf(call) ?? "", roles, call.tenant)];
    }
  }
}

/** A refusal is a result. A gate that breaks down has shown nothing, so that is thrown. */
async function refusable<Result>(work: Promise<Result>): Promise<Result | AskfirstError> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof AskfirstError && faultStatus[error.code] < 500) return error;
    throw error;
  }
}

function wordOf(answer: Answer): string {
  if (answer === undefined) return "accepted";
  if (answer instanceof AskfirstError) return `refused: ${answer.code}`;
  return `${answer.state}: ${answer.reason.code}`;
}
