import { toMajor } from "../../policy/money.ts";
import { type Unenforced, unenforcedBy } from "../../policy/observe/scope.ts";
import type { Budget, Policy, Tool } from "../../policy/policy.ts";
import { MOST_IN_FORCE } from "../../policy/standing/offer.ts";
import type { Permit } from "../../policy/standing/permit.ts";
import { anyCurrency, currenciesOf, largestCall, smallestCall } from "./amounts.ts";
import { isBounded, mostGained, type Use } from "./bounds.ts";
import { type Caller, holdersOf, type Opening, openingsOf } from "./openings.ts";
import { type Reach, reachOf } from "./reach.ts";
import { standingOpenings } from "./standing.ts";

export interface ExposureOptions extends Caller {
  /** Take an amount that comes from a fact as true. By default it may be forged. */
  trustFacts?: boolean | undefined;
}

/** Upper bounds on what runs unattended in 24 hours. Null is unbounded. */
export interface Bounds {
  calls: number | null;
  /** Major units by currency. The key `*` is a currency that the policy does not pin down. */
  money: Record<string, number | null>;
  reach: Reach;
}

export interface ToolExposure extends Bounds {
  tool: string;
  class: string;
  score: Tool["score"];
}

/** One reason why a bound is null. */
export interface Unbounded {
  tool: string;
  /** Absent if the tool's score or a standing approval allows the calls. */
  rule?: string | undefined;
  standing?: true | undefined;
  what: "calls" | "money";
  currency?: string | undefined;
  why: string;
}

/** The totals count a budget that several tools share once. */
export interface Exposure extends Bounds {
  /** The calls of the tools that score above 0. */
  writes: number | null;
  tools: ToolExposure[];
  unbounded: Unbounded[];
  /** Given if approvals can stand. Every other figure then counts the most that they could grant. */
  standing?: StandingExposure | undefined;
  /** Given if anything is only observed. No rule or budget bounds that. */
  unenforced?: Unenforced | undefined;
}

export interface StandingExposure {
  /** How many are counted for each tool: all that a tenant may have in force. */
  inForce: number;
  /** The most that one can grant. */
  tools: (Permit & { tool: string })[];
  /** The totals while none is in force. */
  without: Pick<Exposure, "money" | "writes">;
}

const NOT_ENFORCED = "it is observed, and not enforced";

const day = 86_400_000;

/**
 * The most that one hijacked agent can do in any 24 hours with nobody looking. It picks its
 * arguments, runs and targets, forges its `user` and facts, and gets any value named or vouched for.
 */
export function exposureOf(policy: Policy, options: ExposureOptions = {}): Exposure {
  const tools = [...policy.tools.values()].map((tool) => ({
    tool,
    openings: tool.observe
      ? [{ tool, budgets: [], guards: [] }]
      : [...openingsOf(tool, options), ...standingOpenings(tool, options)],
  }));
  const all = tools.flatMap(({ openings }) => openings);
  const writing = all.filter(({ tool }) => tool.score > 0);
  const { calls, money, reach } = boundsOf([...policy.tools.values()], all, options);
  const exposure: Exposure = {
    calls,
    writes: mostGained(writing.map(forCalls), day),
    money,
    reach,
    tools: tools.map(({ tool, openings }) => ({
      tool: tool.name,
      class: tool.class,
      score: tool.score,
      ...boundsOf([tool], openings, options),
    })),
    unbounded: all.flatMap((opening) => unboundedIn(opening, options)),
    standing: standingIn(policy, all, options),
    unenforced: unenforcedBy(policy),
  };
  return exposure.unenforced?.undeclared ? withAnyTool(exposure) : exposure;
}

/** An undeclared tool that is observed may do anything. */
function withAnyTool(exposure: Exposure): Exposure {
  const currencies = [...Object.keys(exposure.money), anyCurrency];
  const place = { tool: "Any undeclared tool", why: NOT_ENFORCED };
  return {
    ...exposure,
    calls: null,
    writes: null,
    money: Object.fromEntries(currencies.map((currency) => [currency, null])),
    reach: { recipients: null, hosts: null, paths: null, commands: null },
    unbounded: [
      ...exposure.unbounded,
      { ...place, what: "money", currency: anyCurrency },
      { ...place, what: "calls" },
    ],
  };
}

function standingIn(policy: Policy, all: Opening[], options: ExposureOptions) {
  const covered = new Set(all.filter(({ standing }) => standing).map(({ tool }) => tool));
  if (covered.size === 0) return undefined;
  const own = all.filter(({ standing }) => !standing);
  return {
    inForce: MOST_IN_FORCE,
    tools: [...covered].flatMap(({ name, standing }) =>
      standing ? { tool: name, ...standing } : [],
    ),
    without: {
      money: boundsOf([...policy.tools.values()], own, options).money,
      writes: mostGained(own.filter(({ tool }) => tool.score > 0).map(forCalls), day),
    },
  };
}

function boundsOf(tools: Tool[], openings: Opening[], options: ExposureOptions): Bounds {
  const fixed = tools
    .flatMap(({ amount }) => amount)
    .flatMap(({ field }) => (typeof field.currency === "string" ? field.currency : []));
  const uses = openings.flatMap((opening) => forMoney(opening, options));
  const money: Bounds["money"] = {};
  for (const currency of [...new Set([...fixed, ...uses.map((use) => use.currency)])].sort()) {
    const own = uses.filter((use) => use.currency === currency || use.currency === anyCurrency);
    const minor = mostGained(own, day);
    money[currency] = minor && majorOf(minor, currency);
  }
  return { calls: mostGained(openings.map(forCalls), day), money, reach: reachOf(openings) };
}

function majorOf(minor: number, currency: string): number | null {
  return Number.isSafeInteger(minor) ? Number(toMajor({ minor, currency })) : null;
}

function forCalls(opening: Opening): Use {
  const takes = ({ currency }: Budget) => (currency ? smallestCall(opening, currency) : 1);
  return { opening, gain: 1, takes };
}

function forMoney(opening: Opening, options: ExposureOptions): (Use & { currency: string })[] {
  const blind = whyUnmeasured(opening.tool, options) !== undefined;
  const unknown = blind && opening.tool.amount.length === 0;
  return (unknown ? [anyCurrency] : currenciesOf(opening)).map((currency) => {
    const gain = blind ? Infinity : largestCall(opening, currency);
    const takes = (budget: Budget) => {
      if (budget.currency === undefined) return 1;
      return budget.currency === currency ? gain : 0;
    };
    return { opening, currency, gain, takes };
  });
}

function whyUnmeasured(tool: Tool, { trustFacts }: ExposureOptions): string | undefined {
  if (tool.amount.length === 0) {
    return tool.class === "money" ? "it moves money, but declares no amount" : undefined;
  }
  const forged = !trustFacts && tool.amount.some(({ source }) => source === "facts");
  return forged ? "its amount is a fact, and a forged fact can understate it" : undefined;
}

function unboundedIn(opening: Opening, options: ExposureOptions): Unbounded[] {
  const place = {
    tool: opening.tool.name,
    rule: opening.rule?.id,
    ...(opening.standing && { standing: true as const }),
  };
  const found = forMoney(opening, options)
    .filter((use) => !isBounded(use))
    .map((use): Unbounded => {
      const open = opening.standing
        ? "its amount names no currency"
        : "nothing limits the amount of a call";
      const perCall = Number.isFinite(use.gain) ? undefined : open;
      const why = whyUnmeasured(opening.tool, options) ?? perCall ?? whyEndless(use);
      return { ...place, what: "money", currency: use.currency, why };
    });
  const calls = forCalls(opening);
  if (!isBounded(calls)) found.push({ ...place, what: "calls", why: whyEndless(calls) });
  return opening.tool.observe ? found.map((each) => ({ ...each, why: NOT_ENFORCED })) : found;
}

function whyEndless({ opening, takes }: Use): string {
  const { budgets } = opening;
  const multiplied = budgets.filter((b) => takes(b) > 0 && holdersOf(opening, b) === undefined);
  if (multiplied.length > 0) {
    const each = multiplied.map(({ name, per }) => `${name} starts afresh for each ${per}`);
    return `${each.join(" and ")}, and no overall budget applies`;
  }
  return budgets.length > 0
    ? "its budgets count only money, and a call for 0 takes none"
    : "no budget applies";
}
