// A user's program, with no framework installed. Later releases must compile and run it unchanged.
import assert from "node:assert/strict";
import {
  AskfirstError,
  type ChainReport,
  definePolicy,
  type Gate,
  type Outcome,
  openGate,
  type Policy,
  promptFor,
} from "askfirst";
import {
  type Client,
  connect,
  usedGrantsInMemory,
  type VoteInput,
  verifyGrant,
} from "askfirst/client";
import { mcpProxy } from "askfirst/mcp";
import { scriptedReviewer, testGate } from "askfirst/testing";

const policy: Policy = definePolicy({
  version: 1,
  classes: { money: { approvers: "finance" } },
  tools: { refund: { class: "money", args: { amount: { type: "money", currency: "USD" } } } },
});
// @ts-expect-error The compiled form is not public.
policy.tools;
assert.match(promptFor(policy), /refund/);

const gate: Gate = await openGate({ policy, data: "store" });
await gate.admin().addPerson({ email: "ana@example.com", roles: ["finance"] });
const ana: Client = gate.reviewer(await gate.token("ana@example.com"));
const refund = gate.agent("bot").guard("refund", async (args: { amount: number }, { grant }) => {
  const used = usedGrantsInMemory();
  await verifyGrant(grant, { keys: gate.jwks(), tenant: "default", tool: "refund", args, used });
  return args.amount;
});
const held = await refund({ amount: 80 }, { key: "call-1" });
const vote: VoteInput = { revision: held.revision };
await ana.approve(held.id, vote);
const outcome: Outcome<number> = await refund({ amount: 80 }, { key: "call-1" });
assert.equal(outcome.state === "succeeded" && outcome.result, 80);
const report: ChainReport = await gate.audit.verify({
  checkpoints: [await gate.audit.checkpoint()],
});
assert.ok(report.ok);
await gate.close();

const inMemory = await testGate({ policy });
const reviewer = await scriptedReviewer(inMemory, { roles: ["finance"], answer: "reject" });
const refused = inMemory.agent("bot").guard("refund", () => "ran");
assert.equal((await refused({ amount: 80 }, { wait: "60s" })).state, "rejected");
await reviewer.stop();
await inMemory.close();

assert.throws(() => connect({ url: "not an address", key: "afk_0" }), AskfirstError);
assert.equal(typeof mcpProxy, "function");
