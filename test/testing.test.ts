import { expect, it } from "vitest";
import { scriptedReviewer } from "../src/testing/index.ts";
import { openDesk } from "./support/desk.ts";

it("answers each ask as scripted, also one that was already waiting", async () => {
  const { gate, bot, refund } = await openDesk();
  const answers = {
    early: "approve",
    no: { reject: "Too much." },
    back: { requestChanges: "Cite the order." },
    less: { edit: { customer: "less", amount: 40 } },
  };
  const early = await refund(400, "early");
  const reviewer = await scriptedReviewer(gate, {
    roles: ["finance"],
    answer: ({ args }) => answers[args.customer],
  });
  expect((await bot.get(early.id, { wait: "1m" })).state).toBe("approved");
  const pay = (customer) =>
    bot.guard("refund", ({ amount }) => amount)({ customer, amount: 400 }, { wait: "1m" });
  expect(await Promise.all(["no", "back", "less"].map(pay))).toMatchObject([
    { state: "rejected", message: expect.stringContaining("Too much.") },
    { reason: { code: "changes_requested" } },
    { state: "succeeded", result: 40 },
  ]);
  await reviewer.stop();
  expect(reviewer.seen).toHaveLength(4);
});

it("ends a wait when the fake clock passes the deadline", async () => {
  const { gate, bot, refund } = await openDesk();
  const waited = bot.get((await refund(400)).id, { wait: "1h" });
  await gate.advance("4h");
  expect((await waited).state).toBe("expired");
});

it("fails the test if the gate refuses the script's answer", async () => {
  const { gate, refund } = await openDesk();
  await refund(400);
  const reviewer = await scriptedReviewer(gate, {
    roles: ["finance"],
    answer: { edit: { amount: "lots" } },
  });
  await expect(reviewer.stop()).rejects.toMatchObject({ code: "edit_refused" });
});
