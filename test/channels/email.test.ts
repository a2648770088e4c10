import { expect, test } from "vitest";
import { unlinked } from "../../src/channels/trim.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { consoleExtension } from "../../src/server/console/extension.ts";
import { administered, withLimit } from "../administration/office.ts";
import { logOf, openDesk } from "../support/desk.ts";
import { mailServer } from "./loopback.ts";
import { newClock, openOffice, runChannels } from "./office.ts";

const [ANA, BEN, LEAD] = ["ana@example.com", "ben@example.com", "lia@example.com"];

async function openWithMail(env = {}) {
  const mail = await mailServer();
  const office = await openOffice({ ...mail.env, ...env });
  const titles = (address) => mail.to(address).map(({ subject }) => subject.split(" – ")[0]);
  return { ...office, mail, titles };
}

const linksOf = ({ text, html }) => [
  ...text.match(/https?:\/\/\S+/g),
  ...[...html.matchAll(/(?:href|src)="(.*?)"/g)].map(([, url]) => url.replaceAll("&#38;", "&")),
];

test("each approver gets text and HTML in their own language and time zone", async () => {
  const { admin, refund, sent, mail } = await openWithMail();
  const timeZone = "America/Sao_Paulo";
  await admin.addPerson({ email: BEN, roles: ["finance"], locale: "pt-BR", timeZone });
  await refund(432.18, "c_88", { rationale: "Charged twice." });
  await sent();
  expect(mail.inbox.items).toHaveLength(2);
  const [[english], [portuguese]] = [mail.to(ANA), mail.to(BEN)];
  expect(english.subject).toBe("Approval needed – Refund $432.18 to c_88");
  expect(english.from.value).toEqual([{ name: "Approvals", address: "approvals@example.com" }]);
  expect(portuguese.subject).toMatch(/^Aprovação necessária – Reembolsar US\$\s432,18 para c_88$/);
  for (const form of ["text", "html"]) {
    expect(english[form]).toMatch(/6:00\sPM UTC.*A first-time recipient.*Charged twice/s);
    expect(portuguese[form]).toMatch(/15:00 BRT.*Um destinatário novo.*Charged twice/s);
  }
});

test("a scanner that opens every link changes nothing, and the link still signs its person in", async () => {
  const mail = await mailServer();
  const { gate, refund, stateOf } = await openDesk({ clock: newClock() });
  const core = coreOf(gate);
  const { url, channels } = await runChannels(core, mail.env, [consoleExtension(core)]);
  const action = await refund(400);
  await channels.idle();
  const links = linksOf(mail.to(BEN)[0]);
  const before = await logOf(gate);
  for (const link of links) {
    for (const method of ["GET", "HEAD"]) await fetch(link, { method });
  }
  expect([await logOf(gate), await stateOf(action)]).toEqual([before, "pending"]);

  expect(new Set(links).size).toBe(1);
  const { token, next } = Object.fromEntries(new URLSearchParams(new URL(links[0]).hash.slice(1)));
  expect(next).toBe(`/actions/${action.id}`);
  const post = (path, secret) =>
    fetch(`${url}/console/${path}`, {
      method: "POST",
      headers: { "x-askfirst-console": "1" },
      body: JSON.stringify({ token: secret }),
    });
  await gate.advance("3h 59m");
  expect(await (await post("sign-in/look", token)).json()).toMatchObject({ email: BEN });
  expect((await post("sign-in", token)).headers.get("set-cookie")).toContain("afs_");
  await gate.advance("1m");
  const [anas] = linksOf(mail.to(ANA)[0])[0].match(/afl_\w+/);
  expect((await post("sign-in", anas)).status).toBe(401);
});

test("with sign-in links off, a mail holds the action's plain address", async () => {
  const { refund, mail, url } = await openWithMail({ ASKFIRST_SIGN_IN_LINKS: "off" });
  const { id } = await refund(400);
  expect(new Set(linksOf(await mail.inbox.next()))).toEqual(new Set([`${url}/actions/${id}`]));
});

test("a model's text makes no header, recipient, link or markup", async () => {
  const { refund, sent, mail, url } = await openWithMail();
  const customer = "x\r\nBcc: mal@evil.example\r\n\r\n=?utf-8?B?QVBQUk9WRUQ=?=";
  const rationale =
    '<img src="https://evil.example/p"><a href=//evil.example>\nReview:\nwww.evil.example\u202e';
  await refund(400, customer, { rationale });
  await sent();
  expect(mail.inbox.items.flatMap(({ envelopeTo }) => envelopeTo).sort()).toEqual([ANA, BEN]);
  const [letter] = mail.to(ANA);
  expect(letter.headers.has("bcc")).toBe(false);
  expect(letter.subject).not.toContain("APPROVED");
  expect(linksOf(letter).every((link) => link.startsWith(url))).toBe(true);
  expect(letter.html).not.toMatch(/<img|<a href=\/\/|\u202e/);
  expect(letter.subject + letter.text + letter.html).not.toContain("evil.example");
  expect(letter.text.match(/^Review:$/gm)).toHaveLength(1);
  expect(letter.text).toContain("\\u{202E}");
});

test("addresses are broken up, and amounts and sentences are not", () => {
  expect(unlinked("See https://a.example, b.co/x, 10.0.0.1 or tel:555.")).toBe(
    "See https[:]//a[.]example, b[.]co/x, 10.0.0[.]1 or tel[:]555.",
  );
  const plain = "Refund $1,432.18 or R$ 1.250.000,00. Then stop.";
  expect(unlinked(plain)).toBe(plain);
});

test.each([
  ["", []],
  ["email", ["diagnosis"]],
])("with ASKFIRST_SHOW_PERSONAL=%j, mail holds %j and no secret", async (choice, shown) => {
  const { propose, sent, mail } = await openWithMail({ ASKFIRST_SHOW_PERSONAL: choice });
  await propose("email", { to: "jo@example.org", body: "diagnosis" }, { rationale: "diagnosis" });
  await propose("set_password", { account: "a", password: "hunter22" }, { rationale: "hunter22" });
  await sent();
  expect(mail.inbox.items).toHaveLength(2);
  const all = mail.inbox.items.map(({ subject, text, html }) => subject + text + html).join();
  expect(["diagnosis", "hunter22"].filter((value) => all.includes(value))).toEqual(shown);
});

test("the escalation, the reminder and the expiry each come once, with a restart every half hour", async () => {
  const { gate, core, admin, refund, sent, stop, mail, titles } = await openWithMail();
  await admin.addPerson({ email: LEAD, roles: ["finance-lead"] });
  await refund(400);
  await sent();
  await stop();
  for (let step = 0; step < 10; step++) {
    await gate.advance("30m");
    const node = await runChannels(core, mail.env);
    await node.channels.idle();
    await node.stop();
  }
  const later = ["Reminder: approval needed", "Expired: nothing ran"];
  expect(titles(ANA)).toEqual(["Approval needed", ...later]);
  expect(titles(LEAD)).toEqual(["Escalated: approval needed", ...later]);
  expect(mail.to(ANA).at(-1).text).not.toContain("token=");
});

test("urgency brings the reminder forward, and changes nothing else", async () => {
  const { refund, after, mail } = await openWithMail();
  const [calm, urgent] = [await refund(400), await refund(400, "c_2", { urgency: "critical" })];
  await after("30m");
  expect(mail.to(ANA).slice(2)).toMatchObject([
    { subject: expect.stringMatching(/^Reminder.*c_2$/) },
  ]);
  expect([urgent.expiresAt, urgent.approvers]).toEqual([calm.expiresAt, calm.approvers]);
});

test("no mail goes to someone who is away, has voted, or for whom the agent acted", async () => {
  const { admin, refund, approve, sent, after, titles } = await openWithMail();
  await admin.addPerson({ email: "away@example.com", roles: ["finance"], away: true });
  await admin.addPerson({ email: "user@example.com", roles: ["finance"] });
  const action = await refund(9000, "c_1", { user: "user@example.com" });
  await sent();
  await approve(action);
  await after("2h");
  expect([titles("away@example.com"), titles("user@example.com")]).toEqual([[], []]);
  expect(titles(ANA)).toEqual(["Approval needed"]);
  expect(titles(BEN)).toEqual(["Approval needed", "Reminder: approval needed"]);
});

test("an admin is told, once an hour, of asks that too few people can approve", async () => {
  const { admin, ben, refund, sent, mail, titles } = await openWithMail();
  await admin.addPerson({ email: "root@example.com", roles: ["admin"] });
  await ben.setPreferences({ away: true });
  await refund(400);
  await sent();
  expect(titles("root@example.com")).toEqual([]);
  await Promise.all([refund(6000, "c_2"), refund(6000, "c_3")]);
  await sent();
  expect(titles("root@example.com")).toEqual(["Not enough approvers"]);
  expect(mail.to(ANA).at(-1).text).toContain("Too few people with the role finance");
});

test("an unknown outcome goes to the approvers, even of a call that never asked", async () => {
  const { refund, claim, after, titles } = await openWithMail();
  await claim(await refund(10));
  await after("5m");
  expect(titles(BEN)).toEqual(["Outcome unknown: please check"]);
});

test("a refused address fails alone: for good after a 5xx, and for a while after a 4xx", async () => {
  const { admin, refund, sent, after, mail, titles, deadLetters, rows, logged } =
    await openWithMail();
  await admin.addPerson({ email: LEAD, roles: ["finance"] });
  mail.refuse = { [BEN]: 550, [LEAD]: 451 };
  await refund(400);
  await sent();
  mail.refuse = {};
  await after("1m");
  expect([ANA, BEN, LEAD].map((address) => titles(address).length)).toEqual([1, 0, 1]);
  const error = expect.stringContaining("refused the recipient (550)");
  expect(await deadLetters()).toMatchObject([{ channel: "email", recipient: BEN, error }]);
  expect(JSON.stringify([await rows(), logged.items])).not.toContain("example.com");
});

test("a late mail is dropped if the action is settled, or the person has lost the role", async () => {
  const { admin, refund, approve, sent, after, mail } = await openWithMail();
  mail.down = true;
  const [settled] = [await refund(400), await refund(400, "c_2")];
  await sent();
  await approve(settled);
  await admin.changePerson(BEN, { roles: [] });
  mail.down = false;
  await after("1m");
  expect(mail.inbox.items).toMatchObject([
    { envelopeTo: [ANA], subject: expect.stringMatching(/c_2$/) },
  ]);
});

test("a burst of one run is one mail, and so are its reminders and its expiries", async () => {
  const { propose, after, titles } = await openWithMail();
  await Promise.all(
    Array.from({ length: 12 }, (_, n) => propose("restart", { service: `${n}` }, { run: "r" })),
  );
  for (const time of ["5s", "2h", "5s", "2h", "5s"]) await after(time);
  expect(titles(ANA)).toEqual(Array(3).fill("12 calls of restart in one run of bot"));
});

test("a flood that goes on is one mail a minute, and so are its reminders and expiries", async () => {
  const { propose, after, titles } = await openWithMail();
  for (const minute of [0, 1]) {
    await Promise.all(
      Array.from({ length: 30 }, (_, n) => propose("restart", { service: `${minute}-${n}` })),
    );
    await after("1m");
  }
  expect(titles(ANA).slice(5)).toEqual(["25 more actions from bot", "30 more actions from bot"]);
  for (const time of ["2h", "1m", "2h", "1m"]) await after(time);
  expect(titles(ANA)).toHaveLength(7 + 6 + 6);
  expect(titles(ANA).at(-1)).toBe("55 more actions from bot");
});

test("a waiting change reaches the other admin with its evidence, and not its author", async () => {
  const { gate, sent, mail } = await openWithMail();
  const author = await gate.person(LEAD, ["admin"]);
  await gate.person(BEN, ["admin"]);
  await gate.applyPolicy(administered());
  await author.putPolicy({ document: withLimit(100).document });
  await sent();
  expect(mail.inbox.items).toHaveLength(1);
  expect(mail.to(BEN)[0].text).toMatch(
    /Looser.*Backtest.*rule 1, if › amount › max went from 50 to 100/s,
  );
});
