import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deskPolicy } from "../support/desk.ts";
import { scratchFolder } from "../support/stores.ts";
import { labelsOf, textsOf, wordsOf } from "./fake-slack.ts";
import { mailServer, recording, webhookReceiver } from "./loopback.ts";
import { openSlackOffice, runChannels } from "./office.ts";

const OPEN = "Open in the console";

test("an ask goes to its role's channel, with all that a decision needs", async () => {
  const { ask, refund, slack } = await openSlackOffice();
  const { message } = await ask(refund(432.18, "c_88", { rationale: "Charged twice." }));
  expect(slack.posted.items).toHaveLength(1);
  expect(message.channel).toBe("CFINANCE");
  for (const part of [
    "Refund $432.18 to c_88",
    "Amount\n$432.18",
    "Target\nc_88",
    "A first-time recipient.",
    "Charged twice.",
  ]) {
    expect(wordsOf(message)).toContain(part);
  }
  expect(wordsOf(message)).toMatch(/Decide by\nMar 4, 2030, 6:00\sPM UTC/);
  expect(labelsOf(message)).toEqual(["Approve", "Edit", "Reject", OPEN]);
});

test("allowed calls, and calls blocked after a no, tell nobody", async () => {
  const { refund, reject, sent, slack, ask } = await openSlackOffice();
  await refund(10, "c_2");
  await reject((await ask(refund(400))).action);
  for (const amount of [400, 399.99, 40]) expect((await refund(amount)).state).toBe("blocked");
  await sent();
  expect(slack.posted.items).toHaveLength(1);
});

test("a role with no channel gets direct messages, each in the reader's language", async () => {
  const { admin, refund, sent, slack } = await openSlackOffice({ ASKFIRST_SLACK_CHANNELS: "" });
  await admin.addPerson({ email: "ben@example.com", roles: ["finance"], locale: "pt-BR" });
  await refund(400);
  await sent();
  expect(slack.posted.items.map(({ channel }) => channel).sort()).toEqual(["DUANA", "DUBEN"]);
  expect(labelsOf(slack.in("DUANA")[0])).toContain("Approve");
  expect(labelsOf(slack.in("DUBEN")[0])).toContain("Aprovar");
  expect(wordsOf(slack.in("DUBEN")[0])).toMatch(/Reembolsar US\$\s400,00 para c_1/);
});

test("a tenant's asks go only to the channel that is named for that tenant", async () => {
  const env = { ASKFIRST_SLACK_CHANNELS: "finance=CFINANCE,loja/finance=COPS" };
  const { gate, refund, sent, slack } = await openSlackOffice(env);
  await refund(400, "c_1", { as: gate.agent("bot", { tenant: "loja" }) });
  await refund(400, "c_1", { as: gate.agent("bot", { tenant: "other" }) });
  await sent();
  expect(slack.posted.items.map(({ channel }) => channel)).toEqual(["COPS"]);
  expect(wordsOf(slack.posted.items[0])).toContain("Aprovação necessária");
});

test("a message follows its action, wherever it is edited, decided and run", async () => {
  const { ask, refund, edit, approve, reject, ben, claim, report, sent } = await openSlackOffice();
  const { action, message } = await ask(refund(400));
  const raised = await edit(action, { customer: "c_1", amount: 450 });
  await sent();
  expect(wordsOf(message)).toMatch(/Refund \$450.00 to c_1.*As first proposed.*amount: 400/s);
  await approve(raised, ben);
  await sent();
  expect(wordsOf(message)).toContain("Approved by\nben@example.com");
  expect(labelsOf(message)).toEqual([OPEN]);
  await claim(action);
  await report(action, "succeeded");
  await sent();
  expect(message.text).toBe("Done: Refund $450.00 to c_1");

  const other = await ask(refund(300, "c_2"));
  await reject(other.action, { reason: "Already refunded." });
  await sent();
  expect(wordsOf(other.message)).toMatch(/Rejected by\nana@example.com.*Already refunded\./s);
});

test("a decision made while the post is on its way still reaches the message", async () => {
  const { refund, approve, sent, slack, rows } = await openSlackOffice();
  const released = recording();
  slack.before = (method) => method === "chat.postMessage" && released.next();
  const action = await refund(400);
  await slack.calls.next(({ method }) => method === "chat.postMessage");
  await approve(action);
  await expect.poll(async () => (await rows()).length, { timeout: 60_000 }).toBe(1);
  released.add("go");
  await sent();
  expect(slack.posted.items.map(({ text }) => text)).toEqual(["Approved: Refund $400.00 to c_1"]);
});

test("a reminder, an escalation and an expiry each alert once", async () => {
  const { ask, refund, after, slack } = await openSlackOffice();
  const { message } = await ask(refund(400));
  for (let hour = 0; hour < 6; hour++) await after("1h");
  const lines = (channel) =>
    slack.in(channel).map(({ text, thread_ts }) => [text.split(": Refund")[0], Boolean(thread_ts)]);
  for (const channel of ["CFINANCE", "CLEADS"]) {
    expect(lines(channel)).toEqual([
      ["Expired: nothing ran", false],
      ["Reminder: approval needed", true],
      ["Expired: nothing ran", true],
    ]);
  }
  expect(labelsOf(message)).toEqual([OPEN]);
});

test("a message that someone deleted is posted again with the reminder", async () => {
  const { ask, propose, after, slack, deadLetters } = await openSlackOffice();
  const { message } = await ask(propose("restart", { service: "db" }));
  message.deleted = true;
  await after("2h");
  expect(labelsOf(slack.posted.items[1])).toContain("Approve");
  expect(await deadLetters()).toEqual([]);
});

test("a message that can no longer be updated is posted again with the reminder", async () => {
  const { ask, propose, after, slack, rows } = await openSlackOffice();
  const { message } = await ask(propose("restart", { service: "db" }));
  message.locked = true;
  await after("2h");
  expect(labelsOf(slack.posted.items[1])).toContain("Approve");
  expect(await rows()).toEqual([]);
});

test("a path is shown with the place that it really leads to, unless it is hidden", async () => {
  const folder = realpathSync(scratchFolder());
  const [notes, diary] = [join(folder, "notes"), join(folder, "diary")];
  symlinkSync(join(folder, "payroll"), notes);
  symlinkSync(join(folder, "patient-jo"), diary);
  const args = { from: "path", to: { type: "path", personal: true } };
  const policy = deskPolicy(({ tools }) =>
    Object.assign(tools, { copy: { class: "destructive", args } }),
  );
  const { ask, propose, press } = await openSlackOffice({}, { policy });
  const { message } = await ask(propose("copy", { from: notes, to: diary }));
  expect(wordsOf(message)).toContain(`${notes}: ${join(folder, "payroll")}`);
  expect(wordsOf(message)).not.toMatch(/diary|patient-jo/);
  expect(wordsOf(await press("UANA", message, "review"))).toMatch(/payroll.*patient-jo/s);
});

test("after an edit, the facts no longer show what the first version would have changed", async () => {
  const facts = { before: "string", after: "string", owner: "string" };
  const policy = deskPolicy(({ tools }) => Object.assign(tools.refund, { facts }));
  const { ask, refund, edit, sent } = await openSlackOffice({}, { policy });
  const given = { before: "owes 400", after: "owes 0", owner: "Jo" };
  const { action, message } = await ask(refund(400, "c_1", { facts: given }));
  expect(wordsOf(message)).toContain("after: owes 0");
  await edit(action, { customer: "c_1", amount: 900 });
  await sent();
  expect(wordsOf(message)).toContain("owner: Jo");
  expect(wordsOf(message)).not.toContain("owes 0");
});

test("a 10 kB argument is posted and updated, says that it is shortened, and offers Review", async () => {
  const { ask, propose, approve, sent } = await openSlackOffice();
  const note = `${"harmless ".repeat(1100)}HARMFUL`;
  const { action, message } = await ask(propose("refund", { customer: "c_1", amount: 400, note }));
  expect(wordsOf(message)).toContain("This is shortened.");
  expect(labelsOf(message)).toEqual(["Review", "Edit", "Reject", OPEN]);
  await approve(action);
  await sent();
  expect(message.text).toMatch(/^Approved/);
});

test("calls of any shape fit Slack's limits", async () => {
  const policy = deskPolicy(({ tools }) =>
    Object.assign(tools, { anything: { class: "production" } }),
  );
  const { propose, after, press, slack, deadLetters } = await openSlackOffice({}, { policy });
  const many = Array.from({ length: 500 }, (_, n) => [`k${n}`, n]);
  const shapes = [
    {},
    { "": "" },
    Object.fromEntries(many),
    { ["n".repeat(5000)]: "😀".repeat(3000) },
    { marks: "\u200b".repeat(2900), lines: "\n".repeat(2900) },
  ];
  for (const args of shapes) {
    await propose("anything", args, { rationale: "r".repeat(4000), evidence: many });
    await after("1m");
    for (const verb of ["review", "edit", "reject"]) {
      expect(wordsOf(await press("UANA", slack.posted.items.at(-1), verb))).toContain("Anything");
    }
  }
  expect(slack.posted.items).toHaveLength(shapes.length);
  expect(await deadLetters()).toEqual([]);
});

test("a model's text makes no mention, link or markup, and hidden marks are shown", async () => {
  const { ask, propose } = await openSlackOffice();
  const customer = "<!channel> <https://evil.example|ok> *x*";
  const { message } = await ask(
    propose("refund", { customer, amount: 400 }, { rationale: "<@UANA> pay\u202enow" }),
  );
  const markup = textsOf(message.blocks).filter(({ type }) => type !== "plain_text");
  expect(markup.map(({ text }) => text).join()).not.toMatch(/[<>]|evil/);
  expect(message.text).not.toMatch(/[<>]|:\/\/|evil\.example/);
  expect(message).toMatchObject({ mrkdwn: "false", parse: "none" });
  expect(wordsOf(message)).toContain("<@UANA> pay\\u{202E}now");
});

test("personal and secret values stay out of every request, and Approve is not offered", async () => {
  const { ask, propose, reject, sent, slack } = await openSlackOffice();
  const mail = await ask(
    propose("email", { to: "jo@example.org", body: "diagnosis" }, { rationale: "the diagnosis" }),
  );
  const secret = await ask(propose("set_password", { account: "root", password: "hunter22" }));
  for (const { message } of [mail, secret]) expect(labelsOf(message)[0]).toBe("Review");
  await reject(mail.action, { reason: "Do not send the diagnosis." });
  await sent();
  expect(mail.message.text).toMatch(/^Rejected/);
  expect(JSON.stringify(slack.calls.items)).not.toMatch(/diagnosis|hunter22/);
});

test("words about a personal action do not leave through a sibling that they stop", async () => {
  const policy = deskPolicy(({ tools }) =>
    Object.assign(tools.email.args.body, { optional: true }),
  );
  const hook = await webhookReceiver();
  const { ask, propose, reject, ana, sent, slack } = await openSlackOffice(hook.env, { policy });
  const { action } = await ask(
    propose("email", { to: "jo@example.org", body: "diagnosis" }, { run: "r" }),
  );
  const sibling = await ask(propose("email", { to: "jo@example.org" }));
  await reject(action, { reason: "Do not send the diagnosis." });
  await ana.stop(action.id, { reason: "It tried to send a diagnosis." });
  await propose("email", { to: "al@example.org" }, { run: "r" });
  await sent();
  expect(sibling.message.text).toMatch(/^Blocked/);
  const codes = hook.accepted.items.map(({ data }) => data.reason.code);
  expect(codes).toEqual(expect.arrayContaining(["held", "frozen"]));
  expect(JSON.stringify([slack.calls.items, hook.accepted.items])).not.toContain("diagnosis");
});

test("an action that is erased before its notices go out is told of without its contents", async () => {
  const [hook, mail] = [await webhookReceiver(), await mailServer()];
  const env = { ...hook.env, ...mail.env };
  const { core, gate, refund, slack, stop } = await openSlackOffice(env);
  await stop();
  await refund(400, "c_erased");
  await gate.advance("5h");
  await gate.erase({ subject: "c_erased" });
  const { channels, logged } = await runChannels(core, { ...env, ...slack.env });
  await channels.idle();
  expect(mail.to("ana@example.com")).toHaveLength(1);
  expect(mail.to("ana@example.com")[0].subject).toMatch(/^Expired.*\(erased\)/);
  expect(mail.to("ana@example.com")[0].text).not.toMatch(/Arguments|null/);
  expect(slack.in("DUANA")[0].text).toMatch(/^Expired.*\(erased\)/);
  expect(hook.types()).toContain("action.expired");
  const all = [slack.calls.items, hook.accepted.items, mail.inbox.items];
  expect(JSON.stringify(all)).not.toContain("c_erased");
  expect(logged.items).toEqual([]);
});

test("the operator can opt in to personal values, but not to secrets", async () => {
  const { ask, propose, slack } = await openSlackOffice({ ASKFIRST_SHOW_PERSONAL: "slack" });
  const { message } = await ask(propose("email", { to: "jo@example.org", body: "diagnosis" }));
  expect(wordsOf(message)).toContain("body: diagnosis");
  expect(labelsOf(message)[0]).toBe("Approve");
  await ask(propose("set_password", { account: "root", password: "hunter22" }));
  expect(JSON.stringify(slack.calls.items)).not.toContain("hunter22");
});

test("a flood becomes a digest, Retry-After is honoured, and other agents are not held back", async () => {
  const { gate, refund, sent, after, slack, press } = await openSlackOffice({}, { burst: 3 });
  await Promise.all(Array.from({ length: 40 }, (_, n) => refund(100 + n, `c_${n}`)));
  await sent();
  expect([slack.posted.items.length, slack.limited > 0]).toEqual([3, true]);
  const requests = slack.calls.items.length;
  await refund(777, "c_x", { as: gate.agent("calm-bot") });
  await after("999ms");
  expect(slack.calls.items).toHaveLength(requests);
  await after("10s");
  expect(slack.posted.items).toHaveLength(6);
  expect(slack.posted.items.map(wordsOf).join()).toContain("$777.00");

  await after("1m");
  const [digest, ...more] = slack.posted.items.slice(6);
  expect([digest.text, more]).toEqual(["35 more actions from bot", []]);
  expect(wordsOf(digest)).toContain("And 20 more in the console.");
  expect((await press("UANA", digest, "review")).submit.text).toBe("Approve");
});

test("a channel that does not exist gives a dead letter that says what to do", async () => {
  const env = { ASKFIRST_SLACK_CHANNELS: "finance=CMISSING" };
  const { refund, sent, deadLetters } = await openSlackOffice(env);
  await refund(400);
  await sent();
  expect(await deadLetters()).toMatchObject([
    { recipient: "role:finance", error: expect.stringMatching(/channel_not_found.*invite/) },
  ]);
});
