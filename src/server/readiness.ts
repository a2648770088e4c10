import { z } from "zod";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { requireReady } from "../gate/health.ts";
import { jobs } from "../gate/upkeep.ts";
import type { Operation } from "./operation.ts";
import { problem, problemResponse } from "./problem.ts";

const ANSWER_WITHIN_MS = 2000;

export const failingJobs = z
  .array(z.enum(jobs))
  .optional()
  .describe("The background jobs whose last run failed, if any.");

/** A job that fails is no reason to restart a node or to route around it, so the status stays 200. */
export function failingIn({ upkeep }: Core): { failing?: string[] } {
  const failing = upkeep.failing();
  return failing.length > 0 ? { failing } : {};
}

/** Says whether a load balancer should send this node requests. */
export function readinessOperation(core: Core, leaving: () => boolean): Operation {
  // Anyone may ask, so all who ask at once share one look at the store.
  let look: Promise<void> | undefined;
  return {
    name: "ready",
    method: "GET",
    path: "/readyz",
    summary: "Say that this node can decide calls now; 503 if not",
    who: "Anyone",
    reply: z.object({ status: z.literal("ready"), failing: failingJobs }),
    async handle(c) {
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
      return c.json({ status: "ready", ...failingIn(core) }, 200, { "cache-control": "no-store" });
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
