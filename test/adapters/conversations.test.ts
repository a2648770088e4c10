import { describe, expect, test } from "vitest";
import { runExecutorOnce } from "../../src/client/index.ts";
import { frameworks } from "./frameworks/index.ts";
import { refund, shopGate } from "./shop-gate.ts";

const says = (text) => expect.stringContaining(text);

// OpenAI Agents starts a new run for each message: see openai-agents.test.ts.
const withHistory = Object.keys(frameworks).filter((name) => name !== "OpenAI Agents");

describe.each(withHistory)("%s", (name) => {
  async function shop(...script) {
    const [desk, converse] = await Promise.all([shopGate(), frameworks[name]()]);
    const effects = [];
    const effect = (line) => void effects.push(line);
    const talk = (more) => converse({ client: desk.client, script, effect, ...more });
    return { ...desk, effects, talk };
  }

  // LangGraph's own ToolNode skips a call whose id has had a result.
  test.skipIf(name === "LangGraph")(
    "a call that repeats an earlier id and arguments is new",
    async () => {
      const again = [refund("call_0", 20)];
      const { talk, effects } = await shop(again, again, [], again);
      const { saved } = await talk();
      expect(effects).toHaveLength(2);
      for (const _ of [1, 2]) await talk({ saved, say: "Once more." });
      expect(effects).toHaveLength(3);
    },
  );

  test.skipIf(name === "LangGraph")(
    "one approval does not answer the next call under its id",
    async () => {
      const { talk, approve, effects } = await shop(
        [refund("call_0", 400)],
        [refund("call_0", 400)],
      );
      const first = await talk();
      await approve();
      const second = await talk({ saved: first.saved });
      expect([second.paused, effects.length]).toEqual([true, 1]);
      await approve();
      for (const _ of [1, 2]) await talk({ saved: second.saved });
      expect(effects).toHaveLength(2);
    },
  );

  test.each([
    ["approve", "refunded 400", ["c_1 40", "c_88 400"]],
    ["reject", "Rejected", ["c_1 40"]],
  ])("the chat goes on while a call is held: %s", async (verb, told, expected) => {
    const desk = await shop([refund("a", 400), refund("b", 40, "c_1")]);
    const { talk, effects } = desk;
    let chat = await talk();
    for (const say of ["Any news?", "And now?"]) {
      chat = await talk({ saved: chat.saved, say });
      expect(chat.paused).toBe(false);
      expect(chat.seen.toSorted()).toEqual([
        ["a", says("Not run yet")],
        ["b", says("refunded 40 to c_1")],
      ]);
    }
    expect(await talk({ saved: chat.saved })).toMatchObject({ seen: [], pending: [{}] });

    await desk[verb]();
    let end: { saved: string; seen: string[][] };
    for (const _ of [1, 2]) {
      end = await talk({ saved: chat.saved });
      expect(end.seen.toSorted()).toEqual([
        ["a", says(told)],
        ["b", says("refunded 40 to c_1")],
      ]);
    }
    expect(effects).toEqual(expected);
    expect(await talk({ saved: end.saved })).toMatchObject({ seen: [], pending: [] });
    expect(await desk.actions()).toHaveLength(2);
  });

  test("a call that the chat has passed runs while a later one is held", async () => {
    const { talk, approve, effects } = await shop([refund("a", 400)], [refund("b", 900, "c_2")]);
    const second = await talk({ saved: (await talk()).saved, say: "And the other order?" });
    await approve();
    const third = await talk({ saved: second.saved });
    expect(effects).toEqual(["c_88 400"]);
    await approve("c_2");
    expect((await talk({ saved: third.saved })).seen).toEqual([
      ["a", says("refunded 400")],
      ["b", says("refunded 900")],
    ]);
    expect(effects).toEqual(["c_88 400", "c_2 900"]);
  });

  test("a call that an executor ran while the chat went on is told, and not run again", async () => {
    const { gate, talk, approve, effects } = await shop([refund("a", 400)]);
    const { saved } = await talk({ saved: (await talk()).saved, say: "Any news?" });
    await approve();
    await runExecutorOnce({ client: gate.executor(), handlers: { refund: () => "r_7" } });
    expect((await talk({ saved })).seen).toEqual([["a", says("r_7")]]);
    expect(effects).toEqual([]);
  });
});
