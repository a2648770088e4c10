import { once } from "node:events";
import { expect, test } from "vitest";
import { wordsOf } from "./fake-slack.ts";
import { openSlackOffice } from "./office.ts";

const REASON = "Reason, which the agent is told";
const AMOUNT = "Type the amount";

test("an edit into a flagged call takes the typed amount", async () => {
  const { ask, refund, approve, press, submit, bot } = await openSlackOffice();
  await approve(await refund(250));
  const { action, message } = await ask(refund(400));
  const form = await press("UANA", message, "edit");
  const confirming = await submit("UANA", form, { amount: "250" });
  expect(wordsOf(confirming)).toMatch(/Nothing is saved yet.*Refund \$250\.00.*⚠/s);
  const wrong = await submit("UANA", confirming, { [AMOUNT]: "400" });
  expect(wordsOf(wrong)).toContain("does not match");
  expect(await bot.get(action.id)).toMatchObject({ state: "pending", revision: 1 });
  await submit("UANA", wrong, { [AMOUNT]: "250" });
  expect(await bot.get(action.id)).toMatchObject({ state: "approved", args: { amount: 250 } });
});

test("a rejection lists all that it ends, and again if that has changed", async () => {
  const { ask, refund, approve, ben, press, submit, stateOf } = await openSlackOffice();
  const sibling = await refund(300);
  await ask(sibling);
  const { action, message } = await ask(refund(400));
  const form = await press("UANA", message, "reject");
  expect(wordsOf(form)).toMatch(/also ends 1 other action:\n• Refund \$300\.00/);

  await approve(sibling, ben);
  const again = await submit("UANA", form, { [REASON]: "No." });
  expect(wordsOf(again)).toMatch(/has changed.*Approved by ben@example\.com/s);
  expect(await stateOf(action)).toBe("pending");
  await submit("UANA", again, { "What to stop": "call" });
  expect([await stateOf(action), await stateOf(sibling)]).toEqual(["rejected", "approved"]);
});

test("no section of a message or a modal may be folded", async () => {
  const { ask, refund, press } = await openSlackOffice();
  const { message } = await ask(refund(400, "c_1", { rationale: "It broke." }));
  const { blocks } = await press("UANA", message, "edit");
  const sections = [...message.blocks, ...blocks].filter(({ type }) => type === "section");
  expect(new Set(sections.map(({ expand }) => expand))).toEqual(new Set([true]));
});

test("approvers are told when a late report contradicts a recorded outcome", async () => {
  const { refund, claim, report, ana, after, sent, slack } = await openSlackOffice();
  const action = await refund(20);
  await claim(action);
  await after("10m");
  await ana.resolve(action.id, { outcome: "failed" });
  await report(action, "succeeded");
  await sent();
  expect(slack.in("CFINANCE").at(-1).text).toMatch(/late report contradicts.*\$20\.00/);
});

test("at a refresh, the old socket takes clicks until the new one is open", async () => {
  const env = { ASKFIRST_SLACK_APP_TOKEN: "xapp-test", ASKFIRST_SLACK_SIGNING_SECRET: "" };
  const { ask, refund, slack, sent, stateOf } = await openSlackOffice(env);
  const { action, message } = await ask(refund(400));
  const first = await slack.sockets.next();
  let connect = () => {};
  const asked = new Promise((resolve) => {
    slack.before = (method) => {
      if (method !== "apps.connections.open") return undefined;
      resolve();
      return new Promise((release) => {
        connect = release;
      });
    };
  });
  first.send(JSON.stringify({ type: "disconnect", reason: "warning" }));
  await asked;
  expect(first.readyState).toBe(first.OPEN);

  const payload = slack.clickOf("UANA", message, "approve");
  first.send(JSON.stringify({ type: "interactive", envelope_id: "e1", payload }));
  expect(JSON.parse((await once(first, "message"))[0]).envelope_id).toBe("e1");
  connect();
  const second = await slack.sockets.next((each) => each !== first);
  await once(first, "close");
  expect(second.readyState).toBe(second.OPEN);
  await sent();
  expect(await stateOf(action)).toBe("approved");
});
