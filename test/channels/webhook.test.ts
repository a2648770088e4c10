import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { verifyCheckpoint } from "../../src/audit/checkpoint.ts";
import { retryDeadLetters } from "../../src/gate/dead-letters.ts";
import { operator } from "../../src/people/actor.ts";
import { outboxWrite } from "../../src/store/outbox.ts";
import { webhookReceiver } from "./loopback.ts";
import { openOffice } from "./office.ts";

async function openWithHook(env = {}) {
  const hook = await webhookReceiver();
  const office = await openOffice({ ...hook.env, ...env });
  const typesOf = ({ id }) =>
    hook.accepted.items.filter(({ data }) => data.id === id).map(({ type }) => type.slice(7));
  return { ...office, hook, typesOf };
}
const pendingOnly = { ASKFIRST_WEBHOOK_EVENTS: "action.pending" };

test("each change of an action is an event that the official verifier accepts, in order", async () => {
  const { refund, approve, reject, edit, ben, claim, report, after, typesOf, hook } =
    await openWithHook();
  const ran = await refund(9000, "c_1", { run: "ticket-7" });
  await approve(await edit(ran, { customer: "c_1", amount: 8000 }), ben);
  await claim(ran);
  await report(ran, "succeeded");
  const rejected = await reject(await refund(400, "c_2"));
  const blocked = await refund(400, "c_2");
  const ignored = await refund(400, "c_3");
  for (let hour = 0; hour < 6; hour++) await after("1h");

  expect(typesOf(ran)).toEqual(["pending", "edited", "voted", "approved", "running", "succeeded"]);
  expect(typesOf(rejected)).toEqual(["pending", "rejected"]);
  expect(typesOf(blocked)).toEqual(["blocked"]);
  expect(typesOf(ignored)).toEqual(["pending", "escalated", "reminded", "expired"]);
  expect(hook.accepted.items.find(({ type }) => type === "action.succeeded")).toMatchObject({
    timestamp: "2030-03-04T14:00:00.000Z",
    data: { tenant: "default", run: "ticket-7", state: "succeeded", args: { amount: 8000 } },
  });
  const ids = hook.attempts.items.map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
});

test("retries keep the id, back off, and count only a 2xx; a redirect is not followed", async () => {
  const { refund, after, hook } = await openWithHook(pendingOnly);
  const answers = [[500], [307, { location: "/moved" }], [404], [200]];
  hook.answer = async () => answers.shift();
  await refund(400);
  const attempts = [];
  for (const time of ["1s", "1s", "2s", "2s", "5s", "3s", "1h"]) {
    await after(time);
    attempts.push(hook.attempts.items.length);
  }
  expect(attempts).toEqual([1, 2, 2, 3, 3, 4, 4]);
  expect(new Set(hook.attempts.items.map(({ id, path }) => id + path)).size).toBe(1);
});

test.each([
  ["seconds", () => "600"],
  ["a date", () => new Date(Date.now() + 600_000).toUTCString()],
])("Retry-After in %s pauses the whole channel", async (_form, header) => {
  const { refund, after, sent, hook } = await openWithHook(pendingOnly);
  hook.answer = async () => [429, { "retry-after": header() }];
  await refund(400);
  await sent();
  hook.answer = async () => [204];
  await refund(400, "c_2");
  await after("8m");
  expect(hook.attempts.items).toHaveLength(1);
  await after("2m");
  expect(hook.accepted.items).toHaveLength(2);
});

test("after a 410 nothing is sent, and nothing lost, until a retry succeeds", async () => {
  const { refund, after, sent, hook, deadLetters, core } = await openWithHook(pendingOnly);
  hook.answer = async () => [410];
  await refund(400);
  await sent();
  hook.answer = async () => [204];
  await refund(400, "c_2");
  await after("10m");
  expect(hook.attempts.items).toHaveLength(1);
  const ids = (await deadLetters()).map(({ id }) => id);
  await retryDeadLetters(core, operator("default", "cli"), { ids });
  await sent();
  await refund(400, "c_3");
  await sent();
  expect(hook.accepted.items).toHaveLength(3);
});

test("while the secret is rotated, both the old and the new one verify", async () => {
  const hook = await webhookReceiver();
  const next = `whsec_${randomBytes(24).toString("base64")}`;
  const env = { ...hook.env, ASKFIRST_WEBHOOK_SECRET: `${next} ${hook.secret}` };
  await (await openOffice(env)).refund(400);
  const { body, headers } = await hook.attempts.next();
  expect(new Webhook(next).verify(body, headers).type).toBe("action.pending");
});

test.each([
  ["", []],
  ["webhook", ["diagnosis", "receipt-9", "user@example.org"]],
])("with ASKFIRST_SHOW_PERSONAL=%j, events hold %j and no secret", async (choice, shown) => {
  const { propose, ana, claim, report, sent, hook } = await openWithHook({
    ASKFIRST_SHOW_PERSONAL: choice,
  });
  const more = { rationale: "the diagnosis", evidence: ["diagnosis"], user: "user@example.org" };
  const mail = await propose("email", { to: "jo@example.org", body: "diagnosis" }, more);
  await ana.approve(mail.id, { revision: 1, reason: "The diagnosis may go." });
  await claim(mail);
  await report(mail, "succeeded", "receipt-9");
  const secret = await propose("set_password", { account: "a", password: "hunter22" });
  await ana.approve(secret.id, { revision: 1 });
  await claim(secret);
  await sent();
  const all = hook.attempts.items.map(({ body }) => body).join();
  const sensitive = ["diagnosis", "receipt-9", "user@example.org", "hunter22", '"grant"'];
  expect(hook.types()).toContain("action.succeeded");
  expect(sensitive.filter((text) => all.includes(text))).toEqual(shown);
});

test("a very large action makes a small event that says so", async () => {
  const { propose, hook } = await openWithHook();
  const { id } = await propose("restart", { service: "x".repeat(1_000_000) }, { run: "r" });
  const { body, data } = await hook.attempts.next();
  expect(data).toMatchObject({ id, run: "r", state: "pending", shortened: true });
  expect(body.length).toBeLessThan(2000);
});

test("an event says which roles lack the people to approve it", async () => {
  const { refund, hook } = await openWithHook();
  await refund(9000, "c_1", { user: "ben@example.com" });
  expect((await hook.accepted.next()).data.missingRoles).toEqual(["finance"]);
});

test("a checkpoint event verifies against the public keys and the log", async () => {
  const { gate, channels, hook } = await openWithHook();
  await channels.upkeep();
  const { data } = await hook.accepted.next(({ type }) => type === "audit.checkpoint");
  const checkpoint = await verifyCheckpoint(data.checkpoint, gate.jwks());
  expect(checkpoint.seq).toBeGreaterThan(0);
  expect(await gate.audit.verify({ checkpoints: [data.checkpoint] })).toMatchObject({ ok: true });
});

test("a drill reaches people, and no program", () => {
  const events = ["action.pending"];
  const subscriptions = [
    { channel: "email", reaches: "people", events },
    { channel: "webhook", reaches: "programs", events },
  ];
  const entry = { tenant: "default", event: events[0], action: "act_1", seq: 1, at: 1, hash: "h" };
  const { put } = outboxWrite(subscriptions, [entry], () => ({ askedAt: 1, drill: { by: "p" } }));
  expect(put.map(({ channel }) => channel)).toEqual(["email"]);
});
