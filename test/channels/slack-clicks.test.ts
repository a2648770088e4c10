import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { policyWith } from "../passkeys/desk.ts";
import { deskPolicy, logOf } from "../support/desk.ts";
import { buttonsOf, labelsOf, signed, wordsOf } from "./fake-slack.ts";
import { recording } from "./loopback.ts";
import { openSlackOffice } from "./office.ts";

const REASON = "Reason, which the agent is told";
const eventsOf = async (gate, name) => (await logOf(gate)).filter(({ event }) => event === name);
const lastTold = (slack) => slack.ephemeral.items.at(-1).text;

test("Approve votes as the member's person, through Slack", async () => {
  const { ask, refund, press, bot } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  await press("UBEN", message, "approve");
  expect(await bot.get(action.id)).toMatchObject({
    state: "approved",
    votes: [{ by: "ben@example.com", channel: "slack" }],
  });
  expect(message.text).toMatch(/^Approved/);
});

test("a double click is one decision", async () => {
  const { ask, refund, slack, acknowledged, sent, gate } = await openSlackOffice();
  const { message } = await ask(refund(400));
  const clicks = [0, 1].map(() => slack.clickOf("UANA", message, "approve"));
  await Promise.all(clicks.map(acknowledged));
  await sent();
  expect(await eventsOf(gate, "action.approved")).toHaveLength(1);
  expect(lastTold(slack)).toBe("This no longer waits for a decision: approved.");
});

test("while Slack's API takes 10 s, clicks are acknowledged first, and posts and updates succeed", async () => {
  const { ask, refund, slack, acknowledged, press, sent, stateOf, bot, logged } =
    await openSlackOffice();
  const first = await ask(refund(400));
  const second = await ask(refund(300, "c_2"));
  const form = await press("UANA", second.message, "reject");
  const third = await ask(refund(200, "c_3"));
  const released = recording();
  slack.before = () => released.next();
  await Promise.all([bot.cancel(third.action.id), refund(100, "c_4")]);

  await acknowledged(slack.clickOf("UANA", first.message, "approve"));
  await acknowledged(slack.submissionOf("UANA", form, { [REASON]: "No." }));
  expect(wordsOf(slack.modal())).toBe("Working on it…");
  expect(await stateOf(first.action)).toBe("pending");
  // Real time, since the limits under test are those of fetch and Slack's client too.
  await sleep(10_000);
  released.add("go");
  await sent();
  expect(third.message.text).toMatch(/^Cancelled/);
  expect(slack.posted.items).toHaveLength(4);
  expect(logged.items.filter(({ level }) => level >= 40)).toEqual([]);
  expect(await stateOf(first.action)).toBe("approved");
  expect(wordsOf(slack.modal())).toMatch(/^Rejected/);
  expect([first.message.text, second.message.text].join()).toMatch(/^Approved.*,Rejected/);
});

test.each([
  [
    "lacks the role",
    "UEVE",
    "You cannot decide this: it needs the role finance.",
    "eve@example.com",
  ],
  ["is not in the directory", "UMAL", "is not in this gate's directory", "Slack member UMAL"],
  [
    "is another organisation's, under Ben's address",
    "UEXT",
    "not in this gate's",
    "Slack member UEXT",
  ],
  ["has not confirmed Ben's address", "UNEW", "not in this gate's", "Slack member UNEW"],
  ["is the user for whom the agent acted", "UANA", "The agent acted for you", "ana@example.com"],
])("a member who %s is refused, told why and audited", async (_who, user, told, by) => {
  const { ask, refund, slack, press, stateOf, gate } = await openSlackOffice();
  slack.join("UMAL", "mal@example.com");
  slack.join("UEXT", "ben@example.com", { team_id: "T2" });
  slack.join("UNEW", "ben@example.com", { is_email_confirmed: false });
  const { action, message } = await ask(refund(400, "c_1", { user: "ana@example.com" }));
  await press(user, message, "approve");
  expect(slack.ephemeral.items).toMatchObject([{ user, text: expect.stringContaining(told) }]);
  for (const verb of ["edit", "reject"]) {
    const modal = await press(user, message, verb);
    expect([wordsOf(modal), modal.submit]).toEqual([expect.stringContaining(told), undefined]);
  }
  expect(await stateOf(action)).toBe("pending");
  const refused = { action: action.id, payload: { by, channel: "slack" } };
  expect(await eventsOf(gate, "command.refused")).toMatchObject([refused, refused, refused]);
});

test("a forged, altered, stale or future request decides nothing", async () => {
  const { ask, refund, slack, deliver, sent, stateOf } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  const click = slack.clickOf("UANA", message, "approve");
  const eves = signed(slack.clickOf("UEVE", message, "approve"));
  const requests = [
    signed(click, { secret: "a guess" }),
    signed(click, { skewS: -301 }),
    signed(click, { skewS: 400 }),
    { ...eves, body: eves.body.replace("UEVE", "UANA") },
    { ...signed(click), headers: {} },
    { ...signed(click), headers: { ...eves.headers, "x-slack-signature": "v0=" } },
  ];
  for (const request of requests) expect((await deliver(request)).status).toBe(401);
  await sent();
  expect(await stateOf(action)).toBe("pending");
});

test("a replayed request is refused, even if the click would count by now", async () => {
  const { ask, refund, slack, deliver, sent, admin, stateOf } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  const request = signed(slack.clickOf("UEVE", message, "approve"));
  expect((await deliver(request)).status).toBe(200);
  await sent();
  await admin.changePerson("eve@example.com", { roles: ["finance"] });
  expect((await deliver(request)).status).toBe(401);
  await sent();
  expect(await stateOf(action)).toBe("pending");
});

test("a click or a form on an old revision takes no vote", async () => {
  const { ask, refund, slack, edit, press, submit, bot } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  const asSeen = structuredClone(message);
  const forms = [await press("UBEN", message, "edit"), await press("UBEN", message, "reject")];
  await edit(action, { customer: "c_1", amount: 900 });
  await press("UBEN", asSeen, "approve");
  expect(lastTold(slack)).toMatch(/^The action has changed/);
  expect(wordsOf(await submit("UBEN", forms[1], { [REASON]: "No." }))).toMatch(/has changed/);
  await submit("UBEN", forms[0], { amount: "100" });
  expect(await bot.get(action.id)).toMatchObject({ state: "pending", revision: 2, votes: [] });
});

test("an escalated role can approve only after the escalation", async () => {
  const { ask, refund, slack, admin, press, after, stateOf } = await openSlackOffice();
  await admin.changePerson("eve@example.com", { roles: ["finance-lead"] });
  const { action, message } = await ask(refund(400));
  await press("UEVE", message, "approve");
  expect(await stateOf(action)).toBe("pending");
  await after("1h");
  expect(slack.in("CLEADS")[0].text).toMatch(/^Escalated/);
  await press("UEVE", slack.in("CLEADS")[0], "approve");
  expect(await stateOf(action)).toBe("approved");
});

test.each([
  ["target", "rejected", "blocked"],
  ["call", "rejected", "pending"],
  ["changes", "changes_requested", "pending"],
])("Reject with the scope %s gives the agent the reason", async (scope, code, nextCall) => {
  const { ask, refund, press, submit, bot } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  const form = await press("UANA", message, "reject");
  await submit("UANA", form, { [REASON]: "Too much.", "What to stop": scope });
  const { reason, message: toModel } = await bot.get(action.id);
  expect([reason.code, toModel]).toEqual([code, expect.stringContaining("Too much.")]);
  expect((await refund(40)).state).toBe(nextCall);
});

test("Edit keeps what was typed through a mistake, and runs what was saved", async () => {
  const { ask, propose, press, submit, bot } = await openSlackOffice();
  const args = { customer: "c_1", amount: 400, note: " as it\r\nwas " };
  const { action, message } = await ask(propose("refund", args));
  let form = await press("UANA", message, "edit");
  for (const [amount, problem] of [
    ["lots", "amount: Type a number"],
    ["1,000", "amount: Type a number"],
    ["-5", "amount"],
    ["400", "The edit changes nothing."],
  ]) {
    form = await submit("UANA", form, { amount, [REASON]: "One item only." });
    expect(form.blocks[0].text.text).toMatch(new RegExp(`^⚠ .*${problem}`));
    expect(JSON.stringify(form)).toContain(`"initial_value":"${amount}"`);
  }
  expect(wordsOf(await submit("UANA", form, { amount: "40,50" }))).toMatch(/^Approved/);
  const saved = await bot.get(action.id);
  expect(saved.args).toEqual({ ...args, amount: 40.5 });
  expect(saved.votes).toMatchObject([{ reason: "One item only." }]);
});

test("whoever raises the amount in Slack cannot then approve it", async () => {
  const { ask, refund, slack, press, submit, stateOf } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  await submit("UANA", await press("UANA", message, "edit"), { amount: "900" });
  await press("UANA", message, "approve");
  expect(lastTold(slack)).toMatch(/^You raised the amount/);
  expect(await stateOf(action)).toBe("pending");
});

test("an edit never shows a secret, and keeps it", async () => {
  const { ask, propose, slack, press, submit, claim } = await openSlackOffice();
  const { action, message } = await ask(
    propose("set_password", { account: "a", password: "hunter22" }),
  );
  await submit("UANA", await press("UANA", message, "edit"), { account: "b" });
  expect((await claim(action)).action.args).toEqual({ account: "b", password: "hunter22" });
  expect(JSON.stringify([slack.calls.items, slack.modal()])).not.toContain("hunter22");
});

test("Review shows an eligible person all of a masked, long action, and is audited", async () => {
  const { ask, propose, press, submit, stateOf, gate } = await openSlackOffice();
  const body = `${"a".repeat(5000)}HARM\u200bFUL${"z".repeat(5000)}`;
  const { action, message } = await ask(propose("email", { to: "jo@example.org", body }));
  expect(wordsOf(await press("UBEN", message, "review"))).toMatch(/^You cannot decide/);
  expect(await eventsOf(gate, "action.revealed")).toEqual([]);

  const modal = await press("UANA", message, "review");
  expect(wordsOf(modal).replaceAll("\n… ", "")).toContain(body.replace("\u200b", "\\u{200B}"));
  expect(await eventsOf(gate, "action.revealed")).toHaveLength(1);
  await submit("UANA", modal);
  expect(await stateOf(action)).toBe("approved");
});

test.each([
  ["needs two people", 9000, {}],
  ["is flagged", 400, { confidence: 0.2 }],
])("an action that %s takes its typed amount", async (_what, amount, more) => {
  const { ask, refund, press, submit, bot } = await openSlackOffice();
  const { action, message } = await ask(refund(amount, "c_1", more));
  expect(labelsOf(message)).not.toContain("Approve");
  const form = await submit("UANA", await press("UANA", message, "review"));
  expect(wordsOf(form)).toContain("does not match");
  expect((await bot.get(action.id)).votes).toEqual([]);
  await submit("UANA", form, { "Type the amount": String(amount) });
  expect((await bot.get(action.id)).votes).toMatchObject([{ channel: "slack" }]);
});

test("an action that does not fit is sent on to the console", async () => {
  const { ask, propose, press, url } = await openSlackOffice();
  const args = { customer: "c_1", amount: 400, note: "x".repeat(40_000) };
  const { action, message } = await ask(propose("refund", args));
  expect(labelsOf(message)).not.toContain("Approve");
  for (const verb of ["review", "edit"]) {
    const modal = await press("UANA", message, verb);
    expect([modal.submit, wordsOf(modal)]).toEqual([
      undefined,
      expect.stringContaining("too long"),
    ]);
    expect(buttonsOf(modal)[0].url).toMatch(`${url}/sign-in#token=afl_`);
    expect(buttonsOf(modal)[0].url).toMatch(`&next=/actions/${action.id}`);
  }
});

test("an action that needs a passkey is sent on to the console", async () => {
  const policy = policyWith({ passkey: true });
  const { ask, refund, press, submit, stateOf } = await openSlackOffice({}, { policy });
  const { action, message } = await ask(refund(400));
  expect(labelsOf(message)).not.toContain("Approve");
  const modal = await press("UANA", message, "review");
  expect([modal.submit, wordsOf(modal)]).toEqual([undefined, expect.stringContaining("passkey")]);
  expect(buttonsOf(modal)[0].url).toMatch(`&next=/actions/${action.id}`);
  await submit("UANA", await press("UANA", message, "reject"));
  expect(await stateOf(action)).toBe("rejected");
});

test("Approve does not work on an action that was flagged after its message was posted", async () => {
  const { ask, refund, slack, press, stateOf } = await openSlackOffice();
  const { action, message } = await ask(refund(400, "c_1", { run: "one" }));
  await ask(refund(400, "c_1", { run: "two" }));
  await press("UANA", message, "approve");
  expect(await stateOf(action)).toBe("pending");
  expect(lastTold(slack)).toMatch(/Press Review/);
  const [offer] = slack.ephemeral.items;
  expect(wordsOf(await press("UANA", { ...offer, ts: "1" }, "review"))).toMatch(
    /more than a click/,
  );
});

test("a suggestion is marked done, never approved", async () => {
  const { ask, propose, press, stateOf } = await openSlackOffice();
  const { action, message } = await ask(propose("file_report", { text: "Form 9" }));
  expect(labelsOf(message)[0]).toBe("Mark done");
  await press("UANA", message, "approve");
  expect(await stateOf(action)).toBe("handled");
});

test("Approve on an action that has since become a suggestion does not mark it done", async () => {
  const { ask, refund, gate, slack, press, stateOf } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  const asSeen = structuredClone(message);
  await gate.applyPolicy(
    deskPolicy(({ classes }) => Object.assign(classes.money, { mode: "suggest" })),
  );
  for (const user of ["UANA", "UBEN"]) {
    await press(user, asSeen, "approve");
    expect(await stateOf(action)).toBe("pending");
  }
  expect(slack.ephemeral.items.map(({ user }) => user)).toEqual(["UANA", "UBEN"]);
  expect(lastTold(slack)).toMatch(/^The action has changed/);
  await press("UANA", message, "approve");
  expect(await stateOf(action)).toBe("handled");
});

test("in Review, no part of a long value can pass for another argument", async () => {
  const { ask, propose, press } = await openSlackOffice();
  const note = `${"x".repeat(2994)}amount: 4`;
  const { message } = await ask(propose("refund", { customer: "c_1", amount: 400, note }));
  const lines = wordsOf(await press("UANA", message, "review")).split("\n");
  expect(lines.filter((line) => line.startsWith("amount: "))).toEqual(["amount: 400"]);
});

test("clicks arrive by Socket Mode with no route open, also after Slack was unreachable", async () => {
  const env = { ASKFIRST_SLACK_APP_TOKEN: "xapp-test", ASKFIRST_SLACK_SIGNING_SECRET: "" };
  const { ask, refund, slack, deliver, sent, stateOf, logged } = await openSlackOffice(env);
  const { action, message } = await ask(refund(400));
  const payload = slack.clickOf("UANA", message, "approve");
  expect((await deliver(signed(payload, { secret: "" }))).status).toBe(404);

  const first = await slack.sockets.next();
  const stopped = slack.stop();
  first.terminate();
  await stopped;
  await logged.next(({ error }) => error?.startsWith("Slack cannot be reached"));
  await slack.resume();
  const socket = await slack.sockets.next((each) => each !== first);
  socket.send(JSON.stringify({ type: "interactive", envelope_id: "e1", payload }));
  expect(JSON.parse((await once(socket, "message"))[0]).envelope_id).toBe("e1");
  await sent();
  expect(await stateOf(action)).toBe("approved");
});
