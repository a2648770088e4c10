import { expect, it } from "vitest";
import { mailServer, webhookReceiver } from "../channels/loopback.ts";
import { openOffice, openSlackOffice } from "../channels/office.ts";
import { appealsPolicy, MARIA, PIA } from "./desk.ts";

const policy = appealsPolicy();
const words = { requester: MARIA, reason: "I was charged twice." };

it("tells the product of the filing, the deadline and the outcome, without the words", async () => {
  const hook = await webhookReceiver();
  const { gate, bot, refund, after, sent } = await openOffice(hook.env, { policy });
  const pia = await gate.person(PIA, ["privacy"]);
  const { id } = await refund(9500);
  await bot.fileAppeal(id, words);
  await after("16d");
  await pia.answerAppeal(id, { outcome: "upheld", reason: "Charged once." });
  await sent();
  const heard = hook.accepted.items.filter(({ type }) => type.includes("appeal"));
  expect(heard.map(({ type, data }) => [type, data.id, data.appeal.state])).toEqual([
    ["action.appealed", id, "open"],
    ["action.appeal_overdue", id, "open"],
    ["action.appeal_answered", id, "upheld"],
  ]);
  expect(JSON.stringify(heard)).not.toMatch(/maria|charged/i);
});

it("mails those who could answer, and a flood as one message", async () => {
  const mail = await mailServer();
  const { admin, bot, refund, after, sent } = await openOffice(mail.env, { policy });
  await admin.addPerson({ email: PIA, roles: ["privacy"], locale: "pt-BR" });
  await admin.addPerson({ email: MARIA, roles: ["privacy"] });
  const { id } = await refund(9500, "c_88");
  await bot.fileAppeal(id, words);
  await after("16d");
  expect(mail.inbox.items.map(({ envelopeTo, subject }) => [...envelopeTo, subject])).toEqual([
    [PIA, "Recurso a responder"],
    [PIA, "Atrasado: recurso a responder"],
  ]);
  expect(mail.inbox.items[0].text).toContain(`next=/appeals/${id}`);
  expect(mail.inbox.items[0].text).not.toMatch(/maria|charged|c_88/);

  await after("1h");
  for (let n = 0; n < 8; n++) await bot.fileAppeal((await refund(9500, `c_${n}`)).id, words);
  await sent();
  await after("1m");
  expect(mail.to(PIA)).toHaveLength(2 + 5 + 1);
  expect(mail.to(PIA).at(-1).text).toContain("3 decisões automatizadas");
});

it.each([
  ["its channel", { ASKFIRST_SLACK_CHANNELS: "marketing=COPS" }, /^COPS$/],
  ["each member", {}, /EVE/],
])("tells the role in Slack, through %s", async (_, env, channel) => {
  const toMarketing = appealsPolicy(({ appeals }) =>
    Object.assign(appeals, { approvers: "marketing" }),
  );
  const { slack, bot, refund, sent } = await openSlackOffice(env, { policy: toMarketing });
  const { id } = await refund(9500);
  await bot.fileAppeal(id, words);
  await sent();
  expect(slack.posted.items).toMatchObject([
    { channel: expect.stringMatching(channel), text: expect.stringContaining("Appeal to answer") },
  ]);
  expect(JSON.stringify(slack.posted.items)).toContain(`/appeals/${id}`);
});
