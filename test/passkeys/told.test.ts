import { expect, it } from "vitest";
import { addPasskey } from "../../src/actions/directory/passkeys.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { mailServer } from "../channels/loopback.ts";
import { openSlackOffice } from "../channels/office.ts";

it("tells a person of a new passkey by mail and in Slack, with no link that signs in", async () => {
  const mail = await mailServer();
  const { gate, sent, slack } = await openSlackOffice(mail.env);
  const key = { passkey: "id", publicKey: "key", site: "https://gate.example" };
  const run = (context) => addPasskey(context, context.draft.personByEmail("ana@example.com"), key);
  await coreOf(gate).write({ actor: operator("default", "cli"), name: "enrol", run });
  await sent();
  const title = "A passkey was added to your account";
  expect(mail.inbox.items).toMatchObject([{ subject: title, envelopeTo: ["ana@example.com"] }]);
  expect(mail.inbox.items[0].text).not.toContain("token=");
  expect(slack.posted.items).toMatchObject([{ text: expect.stringContaining(title) }]);
});
