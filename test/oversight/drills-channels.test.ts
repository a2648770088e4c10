import { expect, test } from "vitest";
import { wordsOf } from "../channels/fake-slack.ts";
import { mailServer, webhookReceiver } from "../channels/loopback.ts";
import { openOffice, openSlackOffice } from "../channels/office.ts";
import { onEachStore } from "../support/stores.ts";
import { withDrills } from "./drills-stage.ts";

onEachStore((newStore) => {
  test("a drill is mailed to reviewers like any ask, and no webhook hears of it", async () => {
    const [hook, mail] = [await webhookReceiver(), await mailServer()];
    const office = await openOffice({ ...hook.env, ...mail.env }, await newStore());
    const { written, approve, refund, sent } = await withDrills(office);
    const drill = await written();
    await sent();
    expect(mail.inbox.items[0].text).toContain("Refund $400.00 to c_1");
    expect(mail.inbox.items.map(({ raw }) => raw).join()).not.toMatch(/drill/i);

    await approve(drill);
    const real = await refund(300);
    await sent();
    const bodies = hook.attempts.items.map(({ body }) => body).join();
    expect(bodies).toContain(real.id);
    expect(bodies).not.toContain(drill.id);
  });
});

test("in Slack, whoever approves a drill is told so at once", async () => {
  const { ask, written, press, slack } = await withDrills(await openSlackOffice());
  const { message } = await ask(written());
  expect(JSON.stringify(message)).not.toMatch(/drill/i);
  await press("UBEN", message, "approve");
  expect(wordsOf(message)).toContain("This was a drill");
  expect(slack.ephemeral.items.at(-1).text).toMatch(/was a drill.*The order was for 40/);
});
