import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { requireReady } from "../gate/health.ts";
import type { Routes } from "./mount.ts";
import { problem, problemResponse } from "./problem.ts";

const ANSWER_WITHIN_MS = 2000;

/** Whether the process lives, and whether a load balancer should send it requests. */
export function probes(core: Core, leaving: () => boolean): Routes<"health" | "ready"> {
  // A job that fails is no reason to restart a node or to route around it, so the status stays 200.
  const failing = () => (core.upkeep.failing().length > 0 ? core.upkeep.failing() : undefined);
  // Anyone may ask, so all who ask at once share one look at the store.
  let look: Promise<void> | undefined;
  return {
    health: async () => ({ status: failing() ? "degraded" : "ok", failing: failing() }),
    async ready(_, c) {
      if (leaving())
        return problemResponse(problem("store_unavailable", "This node is shutting down."));
      look ??= inTime(requireReady(core)).finally(() => {
        look = undefined;
      });
      try {
        await look;
      } catch (error) {
        if (!(error instanceof AskfirstError && error.code === "store_full")) throw error;
        const full = problem(error.code, error.message);
        return problemResponse({ ...full, status: 503, title: "Service Unavailable" });
      }
      return c.json({ status: "ready", failing: failing() }, 200, { "cache-control": "no-store" });
    },
  };
}

function inTime(work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new AskfirstError("store_unavailable", "The store does not answer."));
    const timer = setTimeout(late, ANSWER_WITHIN_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
