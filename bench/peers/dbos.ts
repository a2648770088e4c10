import { DBOS } from "@dbos-inc/dbos-sdk";
import type { Contender } from "../contest.ts";

/** A workflow that waits for a message and then runs one step. */
export async function dbosOnPostgres(url: string): Promise<Contender> {
  const refund = DBOS.registerWorkflow(
    async (customer: string) => {
      if ((await DBOS.recv("approval", 60)) !== "yes") return undefined;
      return DBOS.runStep(async () => customer, { name: "pay" });
    },
    { name: "refund" },
  );
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, logLevel: "error", enableOTLP: false });
  await DBOS.launch();
  return async (id) => {
    const handle = await DBOS.startWorkflow(refund, { workflowID: id })(id);
    await DBOS.send(id, "yes", "approval");
    if ((await handle.getResult()) !== id) throw new Error("DBOS did not run the step.");
  };
}
