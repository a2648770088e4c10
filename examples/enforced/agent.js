// The agent's key can only propose. It never holds a grant, so it has nothing to pay with.
import { randomUUID } from "node:crypto";
import { connect } from "askfirst/client";

const agent = connect({ url: process.env.ASKFIRST_URL, key: process.env.ASKFIRST_KEY });

const args = { customer: "c_88", amount: Number(process.argv[2] ?? 400) };
const { id, state } = await agent.propose({ tool: "issue_refund", args }, randomUUID());
if (state === "pending") console.log(`askfirst approve ${id}`);

const { userMessage } = await agent.get(id, { wait: "10m", until: "ended" });
console.log(userMessage);
