// An executor whose only effect is a line in a ledger, which survives its being killed.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Handler, runExecutor } from "../../src/client/index.ts";

const [url = "", key, ledger = ""] = process.argv.slice(2);

const refund: Handler<object, void> = async (args, { idempotencyKey }) => {
  appendFileSync(ledger, `${JSON.stringify({ id: idempotencyKey, ...args })}\n`);
  await sleep(Math.random() * 100);
};

const executor = runExecutor({
  url,
  key,
  handlers: { refund },
  poll: 0.05,
  concurrency: 8,
  onError() {},
});
console.log(`working for ${url}`);
await executor.done;
