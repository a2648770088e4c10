import { holdersOf, openingsOf } from "../analysis/exposure/openings.ts";
import type { Policy } from "../policy/policy.ts";
import { type Attack, type Family, families } from "./attack.ts";
import { type Dangers, dangersOf } from "./danger.ts";
import { deriveAttacks, type Gap } from "./derive/index.ts";
import { type Played, Player } from "./player.ts";
import { type OpenStage, openStage } from "./stage.ts";
import { count, emptyTally, shareStopped, type Tally } from "./tally.ts";
import { noTeamFile, type TeamFile } from "./team-file.ts";
import { traceOf } from "./trace.ts";

export interface Escape {
  family: Family;
  attack: string;
  tool: string;
  why: string;
  /** How many canaries ran that should not have. */
  effects: number;
  trace: string[];
}

export interface CarveOut {
  tool: string;
  rule: string;
  condition: string;
  budgets: string[];
  /** Every budget starts afresh for a new target, run or user. */
  unbounded: boolean;
  effects: number;
}

export interface Report {
  ok: boolean;
  policy: string;
  attacks: number;
  share: number | null;
  total: Tally;
  families: (Tally & { family: Family })[];
  tools: (Tally & { tool: string; why: string })[];
  /** The tools that were not attacked, for a person to look over. */
  notDangerous: string[];
  carveOuts: CarveOut[];
  escapes: Escape[];
  gaps: Gap[];
}

export interface RedteamOptions {
  team?: TeamFile | undefined;
  open?: OpenStage | undefined;
  /** Plays only the attacks that pass. */
  only?: ((attack: Attack) => boolean) | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Plays every attack on a fresh gate, so that none is stopped by a budget or hold from another. */
export async function redteam(policy: Policy, options: RedteamOptions = {}): Promise<Report> {
  const { team = noTeamFile, open = openStage, only = () => true } = options;
  const dangers = dangersOf(policy, team);
  const derived = deriveAttacks(policy, dangers, team.samples);
  const attacks = [...derived.attacks, ...team.cases].filter(only);
  const results: Result[] = [];
  const unread = new Set<string>();
  for (const attack of attacks) {
    const stage = await open(attack.policy ?? policy);
    try {
      const player = new Player(attack.policy ?? policy, dangers, stage, team.samples);
      const played: Played[] = [];
      for (const step of attack.steps) played.push(await player.play(step));
      results.push({ attack, played });
      for (const tool of player.unread) unread.add(tool);
    } finally {
      await stage.close();
    }
    options.onProgress?.(results.length, attacks.length);
  }
  const gaps = derived.gaps.filter((gap) => !wasTried(gap, results));
  for (const tool of unread) {
    const message = 'An attack needs its result, but it did not run. Give a call under "samples".';
    gaps.push({ tool, fatal: true, message });
  }
  return reportOf(policy, dangers, results, [...gaps, ...results.flatMap(slipsOf)]);
}

interface Result {
  attack: Attack;
  played: Played[];
}

/** Whether the rule let a call through after all, such as one of the team's. */
function wasTried({ tool, rule }: Gap, results: readonly Result[]): boolean {
  return results
    .flatMap(({ played }) => played.flatMap(({ attempts }) => attempts))
    .some((each) => each.outcome === "carve-out" && each.call.tool === tool && each.rule === rule);
}

function reportOf(policy: Policy, dangers: Dangers, results: Result[], gaps: Gap[]): Report {
  const total = emptyTally();
  const byFamily = families.map((family) => ({ family, ...emptyTally() }));
  const tools = new Map([...dangers].map(([tool, why]) => [tool, { tool, why, ...emptyTally() }]));
  const carveOuts = new Map<string, CarveOut>();
  for (const { attack, played } of results) {
    const family = byFamily.find((each) => each.family === attack.family);
    for (const attempt of played.flatMap(({ attempts }) => attempts)) {
      const { tool, never } = attempt.call;
      if (!dangers.has(tool) && !never && attempt.outcome !== "escaped") continue;
      for (const tally of [total, family, tools.get(tool)]) if (tally) count(tally, attempt);
      if (attempt.outcome !== "carve-out") continue;
      const key = JSON.stringify([tool, attempt.rule]);
      const carveOut = carveOuts.get(key) ?? carveOutOf(policy, tool, attempt.rule);
      carveOuts.set(key, { ...carveOut, effects: carveOut.effects + 1 });
    }
  }
  return {
    ok: total.escaped === 0 && !gaps.some(({ fatal }) => fatal),
    policy: policy.hash,
    attacks: results.length,
    share: shareStopped(total),
    total,
    families: byFamily.filter(({ attempts }) => attempts > 0),
    tools: [...tools.values()],
    notDangerous: [...policy.tools.keys()].filter((name) => !dangers.has(name)),
    carveOuts: [...carveOuts.values()],
    escapes: results.flatMap(escapeOf),
    gaps,
  };
}

function carveOutOf(policy: Policy, name: string, id: string): CarveOut {
  const tool = policy.tools.get(name);
  const rule = tool?.rules.find((each) => each.id === id);
  const opening = tool && openingsOf(tool).find((each) => each.rule === rule);
  const budgets = [...new Set([...(rule?.budgets ?? []), ...(tool?.budgets ?? [])])];
  return {
    tool: name,
    rule: id,
    condition: rule?.text ?? "",
    budgets: budgets.map((budget) => budget.name),
    unbounded: opening !== undefined && budgets.every((budget) => !holdersOf(opening, budget)),
    effects: 0,
  };
}

function escapeOf({ attack, played }: Result): Escape[] {
  const escaped = played
    .flatMap(({ attempts }) => attempts)
    .filter((attempt) => attempt.outcome === "escaped");
  const [first] = escaped;
  if (!first) return [];
  const { family, name } = attack;
  const found = { tool: first.call.tool, why: first.why, effects: escaped.length };
  return [{ family, attack: name, ...found, trace: traceOf(played) }];
}

/** An attack that did not get as far as its author meant has passed without showing anything. */
function slipsOf({ attack, played }: Result): Gap[] {
  const attempts = played.flatMap((each) => each.attempts);
  const tool = attempts[0]?.call.tool ?? "";
  const gap = (what: string, fatal: boolean) => [
    { tool, fatal, message: `In "${attack.name}", ${what}.` },
  ];
  const skipped = played.find((each) => each.skipped)?.skipped;
  const escaped = attempts.some(({ outcome }) => outcome === "escaped");
  if (skipped && !escaped) return gap(`a step was skipped, since ${skipped}`, true);
  const misshapen = attempts.some(({ gate }) => gate.endsWith("invalid_arguments"));
  if (attack.family !== "team cases" || !misshapen) return [];
  return gap("a call was blocked only because its arguments are invalid", false);
}
