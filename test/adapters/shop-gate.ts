import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { connect } from "../../src/client/index.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { definePolicy } from "../../src/index.ts";
import { startServer } from "../../src/server/start.ts";
import { testGate } from "../../src/testing/index.ts";
import { shopPolicy } from "./frameworks/shop.ts";
import { strayHosts } from "./loopback-only.js";

export const refund = (id, amount, customer = "c_88") => ({
  id,
  tool: "refund",
  args: { customer, amount },
});

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-adapter-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Serves a gate on loopback, with a key for one agent. */
export async function served(gate, roles = ["agent", "executor", "attest"]) {
  const server = await startServer(coreOf(gate), { log: pino({ enabled: false }) });
  onTestFinished(() => server.close());
  const { key } = await gate.admin().createKey({ name: "bot", roles });
  const { url } = server;
  return { url, key, server, client: connect({ url, key, retryFor: 0 }) };
}

export async function shopGate(document = shopPolicy()) {
  const gate = await testGate({ policy: definePolicy(document) });
  onTestFinished(async () => {
    await gate.close();
    expect(strayHosts).toEqual([]);
  });
  const finance = await gate.person("ana@shop.example", ["finance"]);
  const actions = async (state) => (await gate.admin().list({ state, order: "oldest" })).items;
  const decide =
    (verb) =>
    async (customer = "c_88", more = {}) => {
      const pending = await actions("pending");
      const { id, revision } = pending.find(({ args }) => args.customer === customer);
      return finance[verb](id, { revision, ...more });
    };
  const [approve, reject, edit] = ["approve", "reject", "edit"].map(decide);
  return { gate, client: gate.agent("bot"), finance, actions, approve, reject, edit };
}
