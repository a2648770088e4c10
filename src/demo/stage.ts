import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Client } from "../client/client.ts";
import type { Gate } from "../gate/gate.ts";
import { openGate } from "../gate/open.ts";
import { HISTORY_MS, liveThroughAMonth } from "./history.ts";
import { Ledger } from "./ledger.ts";
import { demoPolicy } from "./policy.ts";

export const REVIEWER = "you@shop.example";

export interface Stage {
  gate: Gate;
  ledger: Ledger;
  agent: Client;
  /** The person who watches the demo. */
  reviewer: Client;
}

/**
 * Sets up a real gate in a temporary folder for `play`, and leaves nothing behind. With `history`,
 * the shop has already been open for a month.
 */
export async function withStage<Result>(
  play: (stage: Stage) => Promise<Result>,
  { history = false } = {},
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "askfirst-demo-"));
  let gate: Gate | undefined;
  let ago = history ? HISTORY_MS : 0;
  try {
    const policy = join(folder, "askfirst.yaml");
    await writeFile(policy, demoPolicy);
    gate = await openGate({ policy, data: join(folder, "data"), now: () => Date.now() - ago });
    const roles = ["finance", "support-lead", "on-call", "admin"];
    await gate.admin().addPerson({ email: REVIEWER, roles });
    const reviewer = gate.reviewer(await gate.token(REVIEWER));
    if (history) {
      await liveThroughAMonth(gate, (ms) => {
        ago = ms;
      });
      ago = 0;
    }
    return await play({ gate, ledger: new Ledger(), agent: gate.agent("support-bot"), reviewer });
  } finally {
    await gate?.close();
    await rm(folder, { recursive: true, force: true });
  }
}
