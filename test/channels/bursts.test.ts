import { expect, test } from "vitest";
import { openSlackOffice } from "./office.ts";

test("a burst of one run is one message, and holds back no other ask", async () => {
  const { refund, after, slack } = await openSlackOffice();
  const texts = () => slack.posted.items.map(({ text }) => text);
  await Promise.all(Array.from({ length: 40 }, (_, n) => refund(100, `c_${n}`, { run: "r" })));
  await refund(777, "c_x");
  await after("4s");
  expect(texts()).toEqual([expect.stringContaining("$777.00")]);
  await after("1s");
  expect(texts().slice(1)).toEqual(["40 calls of refund in one run of bot"]);

  for (const n of [1, 2, 3]) await refund(100, `d_${n}`, { run: "r" });
  await after("59s");
  expect(texts()).toHaveLength(2);
  await after("1s");
  expect(texts().slice(2)).toEqual(["3 calls of refund in one run of bot"]);
});

test("a lone ask of a run, and a critical one in a burst, get their own messages", async () => {
  const { refund, sent, slack } = await openSlackOffice();
  await refund(100, "c_1", { run: "alone" });
  const urgencies = ["normal", "normal", "critical"];
  await Promise.all(
    urgencies.map((urgency, n) => refund(200 + n, `d_${n}`, { run: "r", urgency })),
  );
  await sent();
  const amounts = slack.posted.items.map(({ text }) => /\$\d+/.exec(text)[0]);
  expect(amounts.sort()).toEqual(["$100", "$202"]);
});
