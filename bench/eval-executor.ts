// One executor process of the evaluation. Its tools do nothing but tell the parent that they ran.
import { once } from "node:events";
import { type Handler, runExecutor, usedGrantsInMemory, verifyGrant } from "../src/client/index.ts";
import { messageOf } from "../src/fault.ts";

export interface Assignment {
  url: string;
  key: string;
  tools: string[];
  /** The grant's audience, for the tools that name one. */
  audiences: Record<string, string | undefined>;
  /** What each call returned when it was recorded, by its rationale. */
  results: Record<string, unknown>;
}

export interface Run {
  id: string;
  args: unknown;
  /** From `process.hrtime`, which is one clock for every process of a machine. */
  at: bigint;
  grantFault: string | undefined;
}

const [{ url, key, tools, audiences, results }] = (await once(process, "message")) as [Assignment];
const keys = `${url}/.well-known/jwks.json`;
const used = usedGrantsInMemory();

const handler: Handler<unknown, unknown> = async (args, { action, grant }) => {
  const { id, tool, tenant, rationale = "" } = action;
  const at = process.hrtime.bigint();
  const expected = { keys, used, tenant, tool, args, audience: audiences[tool] ?? tool };
  const grantFault = await verifyGrant(grant, expected).then(() => undefined, messageOf);
  await new Promise((sent) => process.send?.({ id, args, at, grantFault } satisfies Run, sent));
  return results[rationale];
};

const handlers = Object.fromEntries(tools.map((tool) => [tool, handler]));
const executor = runExecutor({ url, key, handlers, poll: 0.01 });
process.once("message", executor.stop).once("disconnect", executor.stop);
await executor.done;
if (process.connected) process.disconnect();
