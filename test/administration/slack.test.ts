import { expect, it } from "vitest";
import { buttonsOf, wordsOf } from "../channels/fake-slack.ts";
import { mailServer } from "../channels/loopback.ts";
import { openSlackOffice } from "../channels/office.ts";
import { administered } from "./office.ts";

const policyWith = (extra, max) =>
  administered((document) => {
    extra(document);
    document.tools.refund.rules[0].if.amount.max = max;
  });

it.each([
  ["every tool", () => {}],
  ["nothing", (document) => Object.assign(document, { observe: true })],
  ["a pattern", ({ tools }) => Object.assign(tools, { "*": { class: "money" } })],
])("a change is read and approved in Slack, under a policy that enforces %s", async (_, extra) => {
  const mail = await mailServer();
  const env = { ...mail.env, ASKFIRST_SLACK_CHANNELS: "admin=COPS" };
  const office = await openSlackOffice(env, { policy: policyWith(extra, 50), warn() {} });
  const { gate, admin, press, ask } = office;
  for (const email of ["ana@example.com", "ben@example.com"]) {
    await admin.changePerson(email, { roles: ["admin"] });
  }
  const ana = await gate.person("ana@example.com", ["admin"]);
  const { document, hash } = policyWith(extra, 70);
  const { message } = await ask(ana.putPolicy({ document, reason: "Busy season" }));
  const edit = "amount › max went from 50 to 70";
  expect(mail.inbox.items.at(-1).text).toContain(edit);

  expect(wordsOf(message)).toContain(edit);
  for (const part of ["It was: amount max 50 USD", "Money: ", "no recent calls"]) {
    expect(wordsOf(message)).toContain(part);
  }
  expect(buttonsOf(message).map(({ action_id }) => action_id)).not.toContain("edit");
  await press("UANA", message, "approve");
  expect((await gate.policy()).hash).not.toBe(hash);
  await press("UBEN", message, "approve");
  expect((await gate.policy()).hash).toBe(hash);
});
