import { expect, it } from "vitest";
import { cancel } from "../../src/actions/cancel.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const actor = operator("default", "embedded");

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  it("takes back all that a command did before it failed, and keeps its neighbours", async () => {
    const { gate, refund, stateOf } = await open();
    const action = await refund(400);
    const run = (context) => {
      cancel(context, action.id, {});
      throw new Error("late");
    };
    const failed = refusal(coreOf(gate).write({ actor, name: "half", run }));
    // The cancelled ask would have left a hold, and this would then ask.
    expect((await refund(10)).state).toBe("approved");
    expect(await failed).toBe("internal");
    expect(await stateOf(action)).toBe("pending");
    expect((await logOf(gate)).map(({ event }) => event)).not.toContain("action.cancelled");
  });

  it("fails only the command whose entry cannot be written as JSON", async () => {
    const { gate, refund } = await open();
    const run = ({ draft }) => draft.note({ event: "test", actor, details: { cut: "\ud83d" } });
    const outcomes = [coreOf(gate).write({ actor, name: "cut", run }), refund(10)];
    expect(await Promise.all(outcomes.map(refusal))).toEqual(["internal", "not refused"]);
  });

  it("passes the deadlines of large actions a few at a time, and all before a vote", async () => {
    const { gate, propose, approve } = await open();
    const body = "x".repeat(3_000_000);
    const email = (to) => propose("email", { to: `${to}@x.example`, body });
    const actions = await Promise.all(["a", "b", "c", "d"].map(email));
    let commit = 0;
    const commits = new Set();
    coreOf(gate).feed.onCommit(() => commit++);
    coreOf(gate).observe(() => commits.add(commit));
    gate.clock.advance("4h");
    const codes = await Promise.all(actions.map((action) => refusal(approve(action))));
    expect(codes).toEqual(Array(4).fill("wrong_state"));
    expect(commits.size).toBeGreaterThan(1);
  });

  it("ends a sibling that shares one of thousands of recipients, in the rejection's batch", async () => {
    const { propose, reject, stateOf } = await open();
    const email = (to) => propose("email", { to, body: "Hello" });
    const everyone = Array.from({ length: 2000 }, (_, n) => `u${n}@x.example`);
    const [rejected, stored, apart] = await Promise.all(
      [everyone, ["u1999@x.example"], ["z@x.example"]].map(email),
    );
    const [before, , after] = await Promise.all([
      email("u5@x.example"),
      reject(rejected),
      email("u6@x.example"),
    ]);
    expect(await Promise.all([stored, before, after, apart].map(stateOf))).toEqual([
      "blocked",
      "blocked",
      "blocked",
      "pending",
    ]);
  });
});
