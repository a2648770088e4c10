import { openGate } from "askfirst";

// One of several processes that race on a store: all try to run the same calls, under the same keys.
const { policy, data, database, calls } = JSON.parse(process.argv[2]);
const gate = await openGate({ policy, data, database });
const ran = [];
const refund = gate.agent("bot").guard("refund", (args) => ran.push(args));
process.send("ready");
await new Promise((resolve) => process.once("message", resolve));
await Promise.all(
  [0, 1, 2, 3].map(async (lane) => {
    for (let i = lane; i < calls; i += 4)
      await refund({ customer: `c_${i}`, amount: 7 }, { key: `k${i}` });
  }),
);
await gate.close();
process.send(ran, () => process.disconnect());
