import { z } from "zod";
import { check } from "../actions/inputs.ts";
import type { Core } from "../gate/core.ts";
import {
  deadLetterPage,
  listDeadLetters,
  pageQuery,
  retryDeadLetters,
  retryInput,
} from "../gate/dead-letters.ts";
import type { Operation } from "./operation.ts";
import { readJson } from "./request.ts";

export function deadLetterOperations(core: Core): Operation[] {
  return [
    {
      name: "listDeadLetters",
      method: "GET",
      path: "/v1/dead-letters",
      summary: "List the notices that could not be delivered",
      who: "An admin or an auditor, for their own tenant",
      query: pageQuery,
      reply: deadLetterPage,
      async handle(c) {
        const { cursor } = check(pageQuery, { cursor: c.req.query("cursor") || undefined });
        return c.json(await listDeadLetters(core, c.var.actor, cursor));
      },
    },
    {
      name: "retryDeadLetters",
      method: "POST",
      path: "/v1/dead-letters/retry",
      summary: "Send undelivered notices again",
      who: "An admin, for their own tenant",
      body: retryInput,
      reply: z.object({ retried: z.int() }),
      handle: async (c) =>
        c.json({ retried: await retryDeadLetters(core, c.var.actor, await readJson(c)) }),
    },
  ];
}
