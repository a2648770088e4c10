// Runs the approved refunds into ledger.jsonl. With "hang", it never gets to report one.
import { appendFileSync } from "node:fs";
import { runExecutorOnce } from "askfirst/client";

const [url, key, mode] = process.argv.slice(2);

async function refund(args, { idempotencyKey }) {
  appendFileSync("ledger.jsonl", `${JSON.stringify({ ...args, idempotencyKey })}\n`);
  console.log("refunded");
  if (mode === "hang") await new Promise(() => process.stdin.resume());
  return { receipt: "r_1" };
}

await runExecutorOnce({ url, key, handlers: { issue_refund: refund } });
