// An executor whose only effect is a line in a ledger, which survives its being killed. It is plain
// JavaScript over the built client, because it is started hundreds of times.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [dist, url, key, ledger] = process.argv.slice(2);
const { runExecutor } = await import(pathToFileURL(`${dist}/client/index.js`).href);

async function refund(args, { idempotencyKey }) {
  appendFileSync(ledger, `${JSON.stringify({ id: idempotencyKey, ...args })}\n`);
  await sleep(Math.random() * 100);
}

const executor = runExecutor({
  url,
  key,
  handlers: { refund, credit: refund },
  poll: 0.2,
  concurrency: 8,
  onError() {},
});
console.log(`working for ${url}`);
await executor.done;
