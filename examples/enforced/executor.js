// Claims approved refunds, and carries each one's grant to the payment service.
import { NoEffectError, runExecutor } from "askfirst/client";

const {
  ASKFIRST_URL: url,
  ASKFIRST_KEY: key,
  PAYMENTS_URL = "http://127.0.0.1:8090",
} = process.env;

async function issue_refund(args, { grant, signal }) {
  const request = { headers: { "askfirst-grant": grant }, body: JSON.stringify(args), signal };
  const response = await fetch(PAYMENTS_URL, { method: "POST", ...request });
  const body = await response.json();
  // Only a refusal is certain to have paid nothing. Any other error leaves the action unknown.
  if (response.status === 403) throw new NoEffectError(body.error);
  if (!response.ok) throw new Error(body.error);
  return body;
}

const executor = runExecutor({ url, key, handlers: { issue_refund } });
process.once("SIGTERM", executor.stop);
await executor.done;
