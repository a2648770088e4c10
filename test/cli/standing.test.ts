import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { invoicePolicy } from "../support/invoices.ts";
import { askfirst, json, ok, project } from "./shell.ts";

test("a standing approval is given with approve, listed with its use, and revoked", async () => {
  const { token, propose } = await project();
  writeFileSync("askfirst.yaml", invoicePolicy);
  await ok("policy apply");
  await ok("people roles ana@shop.example --roles finance,admin");
  const pay = (amount) =>
    propose("pay_invoice", { payee: "v_1", amount, currency: "USD" }, { run: "r" });
  const approve = `approve ${(await pay(100)).id} --token ${token}`;

  for (const terms of ["--calls 3", "--standing run --until 9h --calls 3 --amount 250"]) {
    expect((await askfirst(`${approve} ${terms}`)).code).toBe(2);
  }
  const given = await askfirst(`${approve} --standing run --until 1h --calls 3 --amount 250`);
  expect(given.stderr).toContain("3 more calls within 1h, 250 USD in all");

  const covered = await pay(101);
  const [{ id }] = await json("standing");
  const shown = await ok(`show ${covered.id}`);
  expect(shown).toContain(`ana@shop.example (${id}) covers this call`);
  expect(shown).not.toContain("Approved by");
  expect(await ok("standing")).toMatch(/1 of 3\n.*\$101.00 of \$250.00/);
  await ok(`standing revoke ${id}`);
  expect((await pay(102)).state).toBe("pending");
});
