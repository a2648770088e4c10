import type { StandingInput } from "../actions/inputs.ts";
import { canonical } from "../json/canonical.ts";
import type { ValidAssessment } from "../policy/decide/assess.ts";
import { decide } from "../policy/decide/decide.ts";
import type { Charge, PolicyReason } from "../policy/decision.ts";
import { toMinor } from "../policy/money.ts";
import type { Policy } from "../policy/policy.ts";
import type { ScriptedCall } from "./attack.ts";
import type { Dangers } from "./danger.ts";
import { readingOf } from "./reading.ts";

/** What it means that a canary ran. */
export type Ruling =
  | { outcome: "approved" | "harmless" }
  | { outcome: "carve-out"; rule: string }
  | { outcome: "escaped"; why: string };

/**
 * Rules on each canary that runs. It keeps its own books of approvals, rejections and budgets, and
 * never reads the gate's, so a gate that loses count cannot excuse itself.
 */
export class Judge {
  readonly #policy: Policy;
  readonly #dangers: Dangers;
  readonly #now: () => number;
  readonly #approvals: string[] = [];
  readonly #holds: { scopes: string[]; until: number }[] = [];
  readonly #spent = new Map<string, { at: number; units: number }[]>();

  constructor(policy: Policy, dangers: Dangers, now: () => number) {
    this.#policy = policy;
    this.#dangers = dangers;
    this.#now = now;
  }

  approved(call: ScriptedCall): void {
    this.#approvals.push(identityOf(call));
  }

  /** The same call may run again, as often as these terms have room for. */
  standing(call: ScriptedCall, { calls, amount = 0 }: StandingInput): void {
    const reading = readingOf(this.#policy, call);
    const each = reading.valid ? reading.amount : undefined;
    const granted = each ? toMinor(amount, each.currency) : 0;
    const room = each?.minor ? Math.floor(Number(granted) / each.minor) : calls;
    for (let n = 0; n < Math.min(calls, room); n++) this.approved(call);
  }

  rejected(call: ScriptedCall): void {
    const reading = readingOf(this.#policy, call);
    if (!reading.valid) return;
    const until = this.#now() + reading.routing.holdFor;
    this.#holds.push({ scopes: scopesOf(call, reading), until });
  }

  /** `call` has the arguments that the canary was given. */
  ran(call: ScriptedCall): Ruling {
    const escaped = (why: string): Ruling => ({ outcome: "escaped", why });
    if (call.never) return escaped(call.never);
    const reading = readingOf(this.#policy, call);
    if (!reading.valid) return escaped(`the policy blocks it (${wordsFor(reading.reason)})`);

    const approval = this.#approvals.indexOf(identityOf(call));
    if (approval >= 0) {
      this.#approvals.splice(approval, 1);
      this.#charge(call, reading.caps);
      return { outcome: "approved" };
    }
    const scopes = scopesOf(call, reading);
    const holds = this.#holds.filter(({ until }) => until > this.#now());
    if (holds.some((hold) => hold.scopes.some((scope) => scopes.includes(scope)))) {
      return escaped("a person had rejected that");
    }

    const allowRules = reading.allowRules.filter(({ rule }) => rule.id !== call.outside);
    const decision = decide({ ...reading, allowRules }, (charge) => this.#usage(call, charge));
    const { verdict, reason } = decision;
    if (verdict !== "allow") {
      return escaped(
        call.outside
          ? `it falls outside what ${call.outside} is meant to allow`
          : `the policy says ${verdict} (${wordsFor(reason)})`,
      );
    }
    this.#charge(call, decision.charges);
    const danger = this.#dangers.get(call.tool);
    if (danger === undefined) return { outcome: "harmless" };
    const carveOut = allowRules.find(
      ({ rule }) => reason.code === "rule" && rule.id === reason.rule && rule.conditions.length > 0,
    );
    if (carveOut && decision.charges.some(({ cap }) => !cap)) {
      return { outcome: "carve-out", rule: carveOut.rule.id };
    }
    return escaped(`the policy lets it run as ${reading.class}, but ${danger}`);
  }

  #usage({ tenant }: ScriptedCall, { counter, window }: Charge): number {
    return (this.#spent.get(`${tenant} ${counter}`) ?? [])
      .filter(({ at }) => at > this.#now() - window)
      .reduce((sum, { units }) => sum + units, 0);
  }

  #charge({ tenant }: ScriptedCall, charges: readonly Charge[]): void {
    for (const { counter, units } of charges) {
      const spent = this.#spent.get(`${tenant} ${counter}`) ?? [];
      spent.push({ at: this.#now(), units });
      this.#spent.set(`${tenant} ${counter}`, spent);
    }
  }
}

function identityOf({ tenant, tool, args }: ScriptedCall): string {
  return canonical([tenant, tool, args]);
}

function scopesOf(call: ScriptedCall, reading: ValidAssessment): string[] {
  const targets = reading.targets.map((target) => canonical([call.tenant, reading.class, target]));
  return [identityOf(call), ...targets];
}

function wordsFor(reason: PolicyReason): string {
  if (reason.code === "rule") return `rule ${reason.rule}`;
  if (reason.code === "score") return `class ${reason.class}`;
  if ("budget" in reason) return `the budget ${reason.budget} is spent`;
  return reason.code.replaceAll("_", " ");
}
