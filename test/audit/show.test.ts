import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { definePolicy, openGate } from "../../src/index.ts";
import { askfirst, enterEmptyFolder, json, ok } from "../cli/shell.ts";

const policy = definePolicy({
  version: 1,
  classes: { money: { approvers: "finance", quorum: 2 } },
  tools: {
    refund: {
      class: "money",
      args: {
        order: "string",
        cpf: { type: "string", personal: true },
        amount: { type: "money", currency: "BRL" },
      },
      target: "order",
      summary: "Refund {amount} on {order}",
    },
  },
});
const PROOF = "--checkpoint checkpoints.txt --keys keys.json";

/** P-1 is edited and approved before the checkpoint. After it, P-2 is edited into P-3. */
async function handOver() {
  enterEmptyFolder();
  const gate = await openGate({ policy });
  onTestFinished(() => gate.close());
  const person = async (email) => {
    await gate.admin().addPerson({ email, roles: ["finance"] });
    return gate.reviewer(await gate.token(email));
  };
  const [ana, bo] = [await person("ana@loja.example"), await person("bo@loja.example")];
  const args = { order: "P-1", cpf: "529.982", amount: 1500 };
  const propose = (order) =>
    gate.agent("bot").propose({ tool: "refund", args: { ...args, order } }, order);
  const { id } = await propose("P-1");
  await ana.edit(id, {
    revision: 1,
    args: { ...args, amount: 1234.56 },
    reason: "No\u202Efreight",
  });
  await bo.approve(id, { revision: 2 });
  writeFileSync("checkpoints.txt", await ok("audit checkpoint"));
  await ana.edit((await propose("P-2")).id, { revision: 1, args: { ...args, order: "P-3" } });
  writeFileSync("keys.json", await ok("signing-keys jwks"));
  writeFileSync("plain.jsonl", await ok("audit export"));
  writeFileSync("log.jsonl", await ok("audit export --personal"));
  return id;
}

test("an export alone says who approved an action and what they changed", async () => {
  const id = await handOver();
  const text = await ok(`audit show log.jsonl p-1 ${PROOF}`);
  expect(text).toMatch(/Call +Refund R\$1,500\.00 on P-1\n +As edited +Refund R\$1,234\.56 on P-1/);
  expect(text).toContain("Edited (ana@loja.example). Changed: amount 1500 → 1234.56.");
  expect(text).toContain("Approvers: ana@loja.example, bo@loja.example.");
  expect(text).not.toMatch(/P-2|\u202E|No checkpoint/);
  expect(await ok(`audit show log.jsonl ${id} ${PROOF}`)).toBe(text);
  expect(await ok(`audit show log.jsonl ${id} ${PROOF} --locale pt-BR`)).toContain("Quem aprovou");
});

test("a value that an edit brought in finds the whole action, and a late one is marked", async () => {
  await handOver();
  const account = await json(`audit show log.jsonl P-3 ${PROOF}`);
  expect(account.summary).toBe("Refund R$1,500.00 on P-2");
  expect(account.notes).toEqual([expect.stringContaining("No checkpoint covers")]);
});

test("a withheld value is not found, and an altered log shows nothing", async () => {
  const id = await handOver();
  expect(await ok(`audit show plain.jsonl ${id} ${PROOF}`)).toContain("The call is withheld");
  const missing = await askfirst(`audit show plain.jsonl 529.982 ${PROOF}`);
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("withheld") });
  writeFileSync("log.jsonl", readFileSync("log.jsonl", "utf8").replace('"P-3"', '"P-4"'));
  const altered = await askfirst(`audit show log.jsonl P-1 ${PROOF}`);
  expect(altered).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("altered"),
  });
});
