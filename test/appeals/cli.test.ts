import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { connect } from "../../src/client/index.ts";
import { askfirst, json, ok, project } from "../cli/shell.ts";
import { propose, small, stage } from "../server/stage.ts";

async function appealed() {
  const made = await project();
  appendFileSync("askfirst.yaml", "\nappeals: { approvers: privacy, within: 15d }\n");
  await ok("policy apply");
  const { id } = await made.refund(20);
  await ok(`appeals file ${id} --requester c_88 --reason`, "Too little.\u001b[2J");
  return { ...made, id };
}

it("files, lists, shows and answers an appeal", async () => {
  const { id } = await appealed();
  await ok("people add pia@shop.example --roles privacy");
  const token = await ok("people token pia@shop.example");
  expect(await ok("appeals")).toContain(`${id}  open`);
  const shown = await ok(`appeals show ${id} --token ${token} --locale pt-BR`);
  expect(shown).toContain("Too little.\\u{1B}[2J");
  expect(shown).toMatch(/Decidiu +Regra .*permitir a chamada quando o valor/);

  const answer = `appeals answer ${id} overturned --reason Short.`;
  expect(await askfirst(answer)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("your own token"),
  });
  expect((await askfirst(`${answer} --token ${token}`)).stderr).toContain(
    "runs and undoes nothing",
  );
  expect(await json("appeals list")).toEqual([]);
  expect(await json("appeals list --answered")).toMatchObject([{ state: "overturned" }]);
});

it("exports a pack that verifies and reads with no store, however it was saved", async () => {
  const { gate } = await appealed();
  const pack = await ok("evidence export --subject c_88");
  expect((await askfirst("evidence export --since 1d")).stderr).toContain("holds 1 decision.");
  expect((await askfirst("evidence export --subject nobody")).stderr).toContain("0 decisions");
  for (const bad of ["export", "export --subject a --since 1d", "export --subject a --tenant b"]) {
    expect(await askfirst(`evidence ${bad}`)).toMatchObject({ code: 2, stdout: "" });
  }
  writeFileSync("keys.json", await ok("signing-keys jwks"));
  await gate.close();
  rmSync(".askfirst", { recursive: true });

  writeFileSync("pack.jsonl", `\uFEFF${pack.replaceAll("\n", "\r\n\r\n")}`);
  expect(await json("evidence verify pack.jsonl --keys keys.json")).toMatchObject({
    ok: true,
    decisions: 1,
  });
  const account = await ok("evidence show pack.jsonl --keys keys.json");
  expect(account).toMatch(/allowed this call.*Appeal filed \(operator\).*Too little.\\u\{1B\}/s);

  writeFileSync("pack.jsonl", pack.slice(0, pack.lastIndexOf("\n")));
  expect(await askfirst("evidence show pack.jsonl --keys keys.json")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/Line \d+: The pack stops here/),
  });
});

it("calls a pack cut inside a character shortened, and a piped one neither good nor bad", async () => {
  const { refund } = await appealed();
  await refund(20, "josé");
  const pack = Buffer.from(await ok("evidence export --subject josé"));
  writeFileSync("keys.json", await ok("signing-keys jwks"));
  writeFileSync("pack.jsonl", pack.subarray(0, pack.lastIndexOf("é") + 1));
  expect(await askfirst("evidence verify pack.jsonl --keys keys.json")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/does not verify. Line \d+:/),
  });
  expect(await askfirst("evidence show - --keys keys.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Save it to a file"),
  });
});

it("refuses to erase in a tenant that the log does not have", async () => {
  await appealed();
  expect(await askfirst("erase --subject c_88 --tenant defualt")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining('no tenant "defualt"'),
  });
});

it("works the same through the remote client", async () => {
  const at = await stage();
  const agent = connect({ url: at.url, key: (await at.program(["agent"])).key });
  const support = await at.person(["support"]);
  const { id } = await propose(agent, small);
  await agent.fileAppeal(id, { requester: "c_1" });
  expect((await support.appeals({ limit: 1 })).items).toMatchObject([{ action: { id } }]);
  await support.answerAppeal(id, { outcome: "upheld", reason: "Within the limit." });
  expect(await agent.getAppeal(id, { locale: "pt-BR" })).toMatchObject({
    state: "upheld",
    explanation: { decision: expect.stringContaining("permitiu") },
  });
});
