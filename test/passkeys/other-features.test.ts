import { writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { askfirst, enterEmptyFolder } from "../cli/shell.ts";
import { ANA, BO } from "../console/site.ts";
import { openSigningSite, policyWith } from "./desk.ts";

it("needs an assertion from each of a quorum, and tells of both in the action's story", async () => {
  const site = await openSigningSite({ policy: policyWith({ passkey: true, quorum: 2 }) });
  const action = await site.refund("c_1", 400);
  const vote = { revision: 1, accept: "400" };
  const sign = async (session, key) => {
    const { body } = await session(`actions/${action.id}/challenge`, { revision: 1 });
    await session(`actions/${action.id}/signed`, { ...vote, answer: key.answer(body) });
  };
  await sign(site.ana, site.key);
  await expect(site.bo.approve(action.id, vote)).rejects.toThrow(/passkey/);
  expect(await site.stateOf(action)).toBe("pending");
  const bo = await site.as(BO);
  await sign(bo, await site.enrol(bo));
  expect(await site.stateOf(action)).toBe("approved");

  enterEmptyFolder();
  let text = "";
  for await (const line of site.gate.audit.export({ personal: true })) text += `${line}\n`;
  writeFileSync("log.jsonl", text);
  const { stdout } = await askfirst(`audit show log.jsonl ${action.id}`);
  expect(stdout.match(/passkey/g)).toHaveLength(2);
});

it("verifies an assertion on a call that was observed first, with an undeclared secret", async () => {
  const observing = definePolicy({ version: 1, observe: true });
  const site = await openSigningSite({ policy: observing, warn() {} });
  const action = await site.propose("refund", { customer: "c", amount: 400, token: "hunter22" });
  const { document } = policyWith({ passkey: true });
  const args = { customer: "string", amount: "number", token: { type: "string", secret: true } };
  await site.admin.putPolicy({
    document: { ...document, tools: { refund: { class: "money", args } } },
  });
  await site.agent.claim(action.id, { attempt: "a" }).catch(() => {});
  expect(await site.stateOf(action)).toBe("pending");
  expect((await site.sign(action)).status).toBe(200);
  const report = await site.gate.audit.verify();
  expect(report).toMatchObject({ ok: true, tenants: [{ signed: { withArguments: 1 } }] });
});

it("verifies what others signed once a customer, and then the approver, has been erased", async () => {
  const site = await openSigningSite();
  for (const customer of ["c_1", "c_2"]) {
    const action = await site.refund(customer, 400);
    await site.sign(action);
    await site.finish(action);
  }
  await site.admin.removePerson(ANA);
  for (const subject of ["c_1", ANA]) {
    await site.gate.erase({ subject });
    const report = await site.gate.audit.verify();
    expect(report).toMatchObject({ ok: true, tenants: [{ signed: { verified: 1 } }] });
  }
});

it("asks for a passkey on a drill as on a real call, and verifies that too", async () => {
  const site = await openSigningSite();
  await site.admin.switchDrills({ on: true });
  const proposal = { tool: "refund", args: { customer: "c_1", amount: 400 } };
  await site.admin.plantDrill({ proposal, agent: "bot", lesson: "No such order." });
  const [drill] = (await site.bo.list({ state: "pending" })).items;
  expect(drill.passkey).toBe(true);
  expect((await site.sign(drill)).status).toBe(200);
  const report = await site.gate.audit.verify();
  expect(report).toMatchObject({ ok: true, tenants: [{ signed: { withArguments: 1 } }] });
});
