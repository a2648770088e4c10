import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Client } from "../client/client.ts";
import type { Gate } from "../gate/gate.ts";
import { openGate } from "../gate/open.ts";
import { Ledger } from "./ledger.ts";
import { demoPolicy } from "./policy.ts";

export const REVIEWER = "you@shop.example";

export interface Stage {
  gate: Gate;
  ledger: Ledger;
  agent: Client;
  /** The one person who may decide. */
  reviewer: Client;
}

/** Sets up a real gate in a temporary folder for `play`, and leaves nothing behind. */
export async function withStage<Result>(play: (stage: Stage) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "askfirst-demo-"));
  let gate: Gate | undefined;
  try {
    const policy = join(folder, "askfirst.yaml");
    await writeFile(policy, demoPolicy);
    gate = await openGate({ policy, data: join(folder, "data") });
    await gate.admin().addPerson({ email: REVIEWER, roles: ["finance"] });
    const reviewer = await gate.reviewer(await gate.token(REVIEWER));
    return await play({ gate, ledger: new Ledger(), agent: gate.agent("support-bot"), reviewer });
  } finally {
    await gate?.close();
    await rm(folder, { recursive: true, force: true });
  }
}
