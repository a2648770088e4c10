// The agent's first half: it proposes a refund and exits. No process waits for the person.
import { connect } from "askfirst/client";

const gate = connect({ url: process.env.ASKFIRST_URL, key: process.env.ASKFIRST_KEY });
const args = { customer: "c_88", amount: 432.18 };
const action = await gate.propose({ tool: "issue_refund", args, run: "ticket-17" }, "ticket-17/1");
console.log(`${action.id} is ${action.state}`);
