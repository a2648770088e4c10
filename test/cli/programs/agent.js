// Proposes one refund, prints the action and exits.
import { connect } from "askfirst/client";

const [url, key, amount] = process.argv.slice(2);
const args = { customer: "c_88", amount: Number(amount) };
const action = await connect({ url, key }).propose({ tool: "issue_refund", args }, "call-1");
console.log(JSON.stringify(action));
