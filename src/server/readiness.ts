import { z } from "zod";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { readClosure, refuseClosed } from "../store/closure.ts";
import { refuseNewer } from "../store/migrate.ts";
import { readSetting } from "../store/settings.ts";
import type { Operation } from "./operation.ts";
import { problem, problemResponse } from "./problem.ts";

const ANSWER_WITHIN_MS = 2000;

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
    reply: z.object({ status: z.literal("ready") }),
    async handle(c) {
      if (leaving())
        return problemResponse(problem("store_unavailable", "This node is shutting down."));
      look ??= inTime(checkStore(core)).finally(() => {
        look = undefined;
      });
      await look;
      return c.json({ status: "ready" }, 200, { "cache-control": "no-store" });
    },
  };
}

async function checkStore(core: Core): Promise<void> {
  refuseNewer((await readSetting(core.database, "version")) ?? 0);
  refuseClosed(await readClosure(core.database));
  await core.policy();
  core.keyring.signingKey("grant");
}

function inTime(work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new AskfirstError("store_unavailable", "The store does not answer."));
    const timer = setTimeout(late, ANSWER_WITHIN_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
