import { expect, it } from "vitest";
import { appendEntry, emptyHead, payloadText } from "../../src/audit/entry.ts";
import { parseLine, recordOf } from "../../src/audit/export-line.ts";
import { verifyPack } from "../../src/audit/pack-verify.ts";
import { verifyChain } from "../../src/audit/verify.ts";
import { evidencePack } from "../../src/gate/privacy/evidence.ts";
import { operator } from "../../src/people/actor.ts";
import { openSigningSite } from "./desk.ts";

async function linesOf(source) {
  const lines = [];
  for await (const line of source) lines.push(line);
  return lines;
}

/** Two signed approvals: one with personal and secret values, and one after an edit. */
async function signedLog() {
  const site = await openSigningSite();
  const args = { customer: "c_1", amount: 400, note: "for Maria", pin: "hunter22" };
  await site.sign(await site.propose("refund", args));
  const { id } = await site.refund("c_2", 700);
  const edit = { revision: 1, args: { customer: "c_2", amount: 70 } };
  await site.sign((await site.ana(`v1/actions/${id}/edit`, edit)).body);
  const exported = async (personal) =>
    (await linesOf(site.gate.audit.export({ personal }))).map((line) => recordOf(parseLine(line)));
  return { ...site, exported };
}

/** What an operator could do: change payloads, and make every hash anew. */
function rewritten(records, change) {
  let head = emptyHead("default");
  return records.map(({ entry, disclosure: { payload: was, salt } }) => {
    const said = JSON.parse(was);
    const fields = { ...entry };
    change(said, fields);
    const payload = payloadText(said);
    head = appendEntry(head, fields, payload, salt);
    return { entry: head, disclosure: { payload, salt } };
  });
}

it("verifies assertions in the store, in either export and in a pack", async () => {
  const { gate, core, exported } = await signedLog();
  const signedIn = async (records) => (await verifyChain(records, [])).tenants[0].signed;
  const both = { verified: 2, withArguments: 2 };
  expect((await gate.audit.verify()).tenants[0].signed).toEqual(both);
  expect(await signedIn(await exported(true))).toEqual(both);
  expect(await signedIn(await exported(false))).toEqual({ verified: 2, withArguments: 0 });
  expect(JSON.stringify(await exported(false))).not.toMatch(/acme\.example|Maria/);

  async function* pack() {
    const lines = await linesOf(evidencePack(core, operator("default", "cli"), { subject: "c_2" }));
    for (const [index, text] of lines.entries()) yield { text, line: index + 1 };
  }
  const report = await verifyPack(pack(), { keys: core.keyring.jwks() });
  expect(report).toMatchObject({ ok: true, signed: { verified: 1, withArguments: 1 } });
});

it("fails a log that was rewritten around an assertion, with every hash made anew", async () => {
  const records = await (await signedLog()).exported(true);
  const [first, second] = records.filter(({ entry }) => entry.event === "action.signed");
  const on = (event, change) => (said, entry) => entry.event === event && change(said, entry);
  const forgeries = [
    [() => {}, undefined],
    [on("action.details", (said) => Object.assign(said.args, { amount: 4000 })), "other arguments"],
    [on("action.edited", (said) => Object.assign(said.after, { amount: 700 })), "other arguments"],
    [on("action.pending", (said) => Object.assign(said, { tool: "wire" })), "other arguments"],
    [on("action.signed", (said) => said.revision++), "not for this action"],
    [on("action.signed", (said) => Object.assign(said, { digest: "x" })), "not for this action"],
    [on("action.signed", (said) => Object.assign(said, { person: "per_x" })), "that person's"],
    [on("action.approved", (_, entry) => Object.assign(entry, { actor: "per_x" })), "not the vote"],
    [on("action.approved", (said) => delete said.salt), "not the vote"],
    [
      (said, { seq }) =>
        seq === second.entry.seq && Object.assign(said, JSON.parse(first.disclosure.payload)),
      "not for this action",
    ],
  ];
  for (const [change, problem] of forgeries) {
    const { message } = await verifyChain(rewritten(records, change), []);
    expect(message).toEqual(problem && expect.stringContaining(problem));
  }
});
