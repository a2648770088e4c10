import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { observedOf } from "../actions/observe.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { AuditEntry } from "../audit/entry.ts";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { backlogsOf } from "../gate/monitoring.ts";
import { jobs } from "../gate/upkeep.ts";
import { OTHER_TOOLS } from "../operations/tool-view.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import { unenforcedBy } from "../policy/observe/scope.ts";
import type { AppEnv, RequestContext } from "./context.ts";

/** From a second to three days. */
const DECIDE_BUCKETS = [1, 5, 15, 60, 300, 900, 3600, 14_400, 86_400, 259_200];

/** By the event that starts an action. */
const decisions: Partial<Record<string, string>> = {
  "action.approved": "allow",
  "action.observed": "observe",
  "action.pending": "ask",
  "action.blocked": "block",
};

const answers: ReadonlySet<string> = new Set(
  ["approved", "rejected", "handled", "expired"].map((state) => `action.${state}`),
);

/** What this process has done for one tenant. Every label is a word of ours or of the policy. */
class Tally {
  readonly registry = new Registry();
  readonly #registers = [this.registry];
  readonly decisions = new Counter({
    name: "askfirst_decisions_total",
    help: "Calls decided by this node.",
    labelNames: ["decision", "class"],
    registers: this.#registers,
  });
  readonly observed = new Counter({
    name: "askfirst_observed_total",
    help: "Calls that this node let through unenforced, by what would have happened.",
    labelNames: ["decision", "code"],
    registers: this.#registers,
  });
  readonly timeToDecide = new Histogram({
    name: "askfirst_time_to_decide_seconds",
    help: "From an ask to its answer or expiry, for those that this node recorded.",
    labelNames: ["outcome"],
    buckets: DECIDE_BUCKETS,
    registers: this.#registers,
  });
  readonly unknown = new Counter({
    name: "askfirst_unknown_outcomes_total",
    help: "Runs that this node recorded as having an unknown outcome.",
    registers: this.#registers,
  });
  readonly requests = new Counter({
    name: "askfirst_http_requests_total",
    help: "Requests with a valid credential that this node answered.",
    labelNames: ["route", "status"],
    registers: this.#registers,
  });

  count({ seq, event, at }: AuditEntry, action: ActionRecord): void {
    if (action.drill) return;
    const { askedAt, approvedAt } = action;
    if (seq === action.seq) {
      this.decisions.inc({ decision: decisions[event] ?? "block", class: action.class ?? "none" });
      const observed = observedOf(action);
      if (observed) this.observed.inc({ ...observed });
    } else if (event === "action.unknown") {
      this.unknown.inc();
    } else if (askedAt !== undefined && answers.has(event)) {
      // An approval that expires unclaimed was answered once already.
      if (event === "action.expired" && approvedAt !== undefined) return;
      const outcome = event.slice("action.".length);
      this.timeToDecide.observe({ outcome }, Math.max(0, at - askedAt) / 1000);
    }
  }
}

/** Each tenant has a registry of its own, so no reply can hold another's figures. */
export function metricsOf(
  core: Core,
  closing: AbortSignal,
): { countRequests: MiddlewareHandler<AppEnv>; scrape(c: RequestContext): Promise<Response> } {
  const tallies = new Map<string, Tally>();
  function tallyOf(tenant: string): Tally {
    const tally = tallies.get(tenant) ?? new Tally();
    tallies.set(tenant, tally);
    return tally;
  }
  closing.addEventListener(
    "abort",
    core.observe((entry, action) => tallyOf(entry.tenant).count(entry, action)),
  );

  return {
    async countRequests(c, next) {
      await next();
      const actor: Actor | undefined = c.get("actor");
      if (!actor) return;
      tallyOf(actor.tenant).requests.inc({ route: routePath(c, -1), status: c.res.status });
    },
    async scrape(c) {
      const { actor } = c.var;
      if (!seesTenant(actor)) {
        throw new AskfirstError("forbidden", "Metrics need the admin or auditor role.");
      }
      const registries = [
        tallyOf(actor.tenant).registry,
        upkeepOf(core),
        await stored(core, actor.tenant),
      ];
      const texts = await Promise.all(registries.map((registry) => registry.metrics()));
      return c.body(texts.join("\n"), 200, { "content-type": Registry.PROMETHEUS_CONTENT_TYPE });
    },
  };
}

/** This node's background jobs, which serve every tenant. */
function upkeepOf({ upkeep }: Core): Registry {
  const registry = new Registry();
  // Prometheus keeps the label `job` for itself.
  const byJob = { labelNames: ["task"], registers: [registry] };
  const failures = new Counter({
    name: "askfirst_upkeep_failures_total",
    help: "Runs of a background job that failed on this node.",
    ...byJob,
  });
  const failing = new Gauge({
    name: "askfirst_upkeep_failing",
    help: "1 if the job's last run on this node failed.",
    ...byJob,
  });
  for (const job of jobs) {
    failures.inc({ task: job }, upkeep.failures(job));
    failing.set({ task: job }, Number(upkeep.failing().includes(job)));
  }
  return registry;
}

/** Read from the store at each scrape, and so the same on every node. */
async function stored(core: Core, tenant: string): Promise<Registry> {
  const backlogs = await backlogsOf(core, tenant);
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `askfirst_${name}`, help, labelNames, registers: [registry] });
  const age = (since: number | null) =>
    since === null ? 0 : Math.max(0, core.now() - since) / 1000;

  const actions = gauge("actions", "Actions in a state that waits for someone.", "state");
  const oldest = gauge("queue_age_seconds", "Since the oldest of them was proposed.", "state");
  for (const { state, ...backlog } of backlogs.actions) {
    actions.set({ state }, backlog.count);
    oldest.set({ state }, age(backlog.oldest));
  }

  const waiting = gauge("outbox_waiting", "Notices not yet sent.", "channel");
  const lag = gauge("outbox_lag_seconds", "The age of the oldest of them.", "channel");
  const dead = gauge("outbox_dead_letters", "Notices that were given up.", "channel");
  for (const { channel, ...counts } of backlogs.outbox) {
    waiting.set({ channel }, counts.waiting);
    lag.set({ channel }, counts.lagMs / 1000);
    dead.set({ channel }, counts.dead);
  }

  gauge("freezes", "Freezes in force.").set(backlogs.freezes);

  const policy = await core.records.activePolicy();
  const unenforced = policy && unenforcedBy(policy);
  const tools = gauge(
    "unenforced",
    "1 for each tool that is only observed; * is all undeclared.",
    "tool",
  );
  for (const tool of unenforced?.tools ?? []) tools.set({ tool }, 1);
  if (unenforced?.undeclared) tools.set({ tool: OTHER_TOOLS }, 1);
  return registry;
}
