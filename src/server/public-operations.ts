import { z } from "zod";
import type { Core } from "../gate/core.ts";
import { openApiDocument } from "./openapi.ts";
import type { Operation } from "./operation.ts";
import { failingIn, failingJobs } from "./readiness.ts";

/** What needs no credential. The OpenAPI document describes these and `others`. */
export function publicOperations(core: Core, others: readonly Operation[]): Operation[] {
  let document: object | undefined;
  const operations: Operation[] = [
    {
      name: "jwks",
      method: "GET",
      path: "/.well-known/jwks.json",
      summary: "The public keys that verify grants and checkpoints",
      who: "Anyone",
      reply: z.object({ keys: z.array(z.looseObject({ kid: z.string(), kty: z.string() })) }),
      handle: async (c) => c.json(await core.keyring.jwks()),
    },
    {
      name: "health",
      method: "GET",
      path: "/healthz",
      summary: "Say that the process is alive",
      who: "Anyone",
      reply: z.object({ status: z.enum(["ok", "degraded"]), failing: failingJobs }),
      handle(c) {
        const { failing } = failingIn(core);
        return c.json({ status: failing ? "degraded" : "ok", failing });
      },
    },
    {
      name: "openApi",
      method: "GET",
      path: "/openapi.json",
      summary: "This document",
      who: "Anyone",
      reply: z.looseObject({ openapi: z.string() }),
      handle(c) {
        document ??= openApiDocument([...others, ...operations]);
        return c.json(document);
      },
    },
  ];
  return operations;
}
