import { readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { openCore } from "../../src/gate/open.ts";
import { askfirst, enterEmptyFolder, json, ok } from "../cli/shell.ts";
import { stage } from "../server/stage.ts";

const NEW_TOOL = "tools:\n  get_time: { class: read }\n";
const edit = (from, to) =>
  writeFileSync("askfirst.yaml", readFileSync("askfirst.yaml", "utf8").replace(from, to));

test("a second admin turns administration on, and a looser policy then waits for them", async () => {
  enterEmptyFolder();
  const ana = await ok("init --email ana@shop.example");
  await ok("policy apply");
  const bo = await ok("init --email bo@shop.example");
  const guarded = await json("policy show");
  expect(guarded.document.administration).toEqual({ approvers: "admin", quorum: 1 });

  edit(/^tools:\n/m, NEW_TOOL);
  vi.stubEnv("ASKFIRST_TOKEN", ana);
  for (const asOwner of ["policy apply", "keys create worker --roles executor"]) {
    const [id] = /act_\w+/.exec((await askfirst(asOwner)).stderr);
    expect((await askfirst("approve", id, "--revision", "1")).stderr).toContain("your own");
    expect(await ok("show", id)).toContain("Asked by: ana@shop.example");
  }
  const { pending } = await json("policy apply --reason Clock --token", ana);
  const shown = await ok("show", pending.id);
  expect(shown).toContain('Tool get_time was added: {"class":"read"}');
  expect(
    (await askfirst("approve", pending.id, "--revision", "1", "--token", ana)).stderr,
  ).toContain("your own");
  await ok("approve", pending.id, "--revision", "1", "--token", bo);
  expect(await ok("policy history")).toMatch(
    /by ana@shop.example {2}\(active\)\n.*Clock\n.*bo@shop/,
  );

  await ok("policy rollback", guarded.hash.slice(0, 6));
  expect(await ok("policy history")).toMatch(/^\w+ .* by ana@shop.example {2}\(active\)/);
  const warnings = [];
  await (await openCore({ warn: (text) => warnings.push(text) })).close();
  expect(warnings).toEqual([expect.stringContaining("was not activated")]);
  writeFileSync("shown.yaml", await ok("policy show"));
  expect(await json("policy check shown.yaml")).toMatchObject({ hash: guarded.hash });

  const add = "people add cy@shop.example --roles finance";
  expect((await askfirst(add)).stderr).toContain("Not applied yet");
  expect((await askfirst(add, "--override", "Now", "--token", ana)).stderr).toContain(
    "Only the owner",
  );
  expect((await askfirst(add, "--override", "Now")).stderr).toContain("OVERRIDE");
  expect(await json("people list")).toHaveLength(3);
});

test("CI applies a file to a remote gate, and check warns of a quorum that one admin could fill", async () => {
  const at = await stage();
  const admin = await at.program(["admin"], { name: "ci" });
  const before = await admin.getPolicy();
  enterEmptyFolder();
  writeFileSync(
    "askfirst.yaml",
    "version: 1\ntools:\n  pay: { class: legal, approvers: finance, quorum: 2 }\n",
  );
  expect(await ok("policy check")).toContain("askfirst.yaml:3:3: warning: pay has a quorum");
  const { hash } = await json("policy apply --reason abc123 --url", at.url, "--token", admin.key);
  expect((await admin.policyHistory())[0]).toMatchObject({ hash, by: "ci", reason: "abc123" });

  const put = (more) => admin.putPolicy({ document: before.document, ...more });
  await expect(put({ replaces: before.hash })).rejects.toMatchObject({ code: "policy_changed" });
  const reading = { ...before.document, schemas: "tools.json" };
  await expect(put({ document: reading })).rejects.toMatchObject({ code: "invalid_policy" });
  expect((await admin.getPolicy()).hash).toBe(hash);
});
