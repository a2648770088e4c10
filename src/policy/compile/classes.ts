import type { Risk } from "../decision.ts";
import type { Budget, ToolClass } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { nearest } from "../read/suggest.ts";
import { readPermit } from "../standing/permit.ts";
import { readBudgetList } from "./budget.ts";
import { readRouting, routingKeys } from "./routing.ts";

export const builtInClasses = {
  read: { irreversibility: 0, blastRadius: 0, cost: 0 },
  draft: { irreversibility: 0, blastRadius: 0, cost: 0 },
  "write-internal": { irreversibility: 1, blastRadius: 1, cost: 0 },
  "write-external": { irreversibility: 2, blastRadius: 2, cost: 0 },
  money: { irreversibility: 2, blastRadius: 2, cost: 2 },
  identity: { irreversibility: 1, blastRadius: 2, cost: 0 },
  production: { irreversibility: 1, blastRadius: 2, cost: 2 },
  destructive: { irreversibility: 2, blastRadius: 2, cost: 0 },
  legal: { irreversibility: 2, blastRadius: 2, cost: 1 },
} as const satisfies Record<string, Risk>;

const dimensions = ["irreversibility", "blastRadius", "cost"] as const;

const scores = [0, 1, 2] as const;

export function scoreOf(risk: Risk): 0 | 1 | 2 {
  return scores[Math.max(risk.irreversibility, risk.blastRadius, risk.cost)] ?? 2;
}

/** The nine built-in classes and the policy's own, with their settings. */
export function compileClasses(entry: Entry, budgets: ReadonlyMap<string, Budget>) {
  const classes = new Map<string, ToolClass>();
  for (const [name, risk] of Object.entries(builtInClasses)) {
    classes.set(name, { name, risk, routing: {}, budgets: [] });
  }
  for (const [name, settings] of entry.entries()) {
    const spelt = settings.only([
      "risk",
      "reason",
      "budgets",
      "localPrompt",
      "observe",
      "standing",
      ...routingKeys,
    ]);
    const builtIn = classes.get(name)?.risk;
    if (!builtIn && spelt && !dimensions.every((key) => settings.get("risk").get(key).given)) {
      const meant = nearest(name, Object.keys(builtInClasses));
      const fix = "Add risk: { irreversibility, blastRadius, cost }, each from 0 to 2.";
      settings.failKey(
        `"${name}" is not a built-in class, and does not give all three scores.`,
        meant ? `Did you mean "${meant}"?` : fix,
      );
    }
    classes.set(name, {
      name,
      risk: readRisk(settings, builtIn ?? builtInClasses.read),
      routing: readRouting(settings),
      budgets: readBudgetList(settings.get("budgets"), budgets),
      localPrompt: settings.get("localPrompt").boolean(),
      observe: settings.get("observe").boolean(),
      standing: readPermit(settings.get("standing")) || undefined,
    });
  }
  return classes;
}

/** The scores that `owner` sets, over those it inherits. Lowering any needs a written reason. */
export function readRisk(owner: Entry, inherited: Risk): Risk {
  const entry = owner.get("risk");
  entry.only(dimensions);
  const risk = { ...inherited };
  for (const key of dimensions) risk[key] = scores[entry.get(key).integer(0, 2) ?? risk[key]] ?? 2;
  const lowered = dimensions.filter((key) => risk[key] < inherited[key]);
  if (owner.get("reason").text() === undefined && lowered.length > 0) {
    entry.failKey(
      `This scores ${lowered.join(" and ")} below the class without a reason.`,
      'Add "reason:" beside "risk", saying why that is safe.',
    );
  }
  return risk;
}
