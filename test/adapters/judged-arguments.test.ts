import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { withDefaults } from "../../src/client/defaults.ts";
import { frameworks } from "./frameworks/index.ts";
import { shopPolicy } from "./frameworks/shop.ts";
import { refund, shopGate } from "./shop-gate.ts";

const policy = shopPolicy();
const optional = { type: "string", optional: true };
Object.assign(policy.tools.refund.args, { day: optional, ref: optional });
policy.tools.remove = {
  class: "read",
  approvers: "finance",
  args: { customer: "string", permanent: { type: "boolean", optional: true } },
  rules: [{ if: { "args.permanent": { in: [true] } }, then: "ask" }],
};

describe.each(Object.keys(frameworks))("%s", (name) => {
  async function shop(call, fields) {
    const [desk, converse] = await Promise.all([shopGate(policy), frameworks[name]()]);
    const run = vi.fn(() => "ran");
    const own = { [call.tool]: { schema: z.object({ customer: z.string(), ...fields }), run } };
    const talk = (more) => converse({ client: desk.client, script: [[call]], own, ...more });
    return { ...desk, talk, got: () => run.mock.calls.map(([args]) => args) };
  }

  test("a default that a rule asks on is asked about", async () => {
    const call = { id: "a", tool: "remove", args: { customer: "c_88" } };
    const { talk, approve, got } = await shop(call, { permanent: z.boolean().default(true) });
    const { saved, paused } = await talk();
    expect([paused, got()]).toEqual([true, []]);
    expect((await approve()).args).toEqual({ customer: "c_88", permanent: true });
    await talk({ saved });
    expect(got()).toEqual([{ customer: "c_88", permanent: true }]);
  });

  test.each([
    ["approve", {}, 400],
    ["edit", { args: { customer: "c_88", amount: 40 } }, 40],
  ])("a transform is judged, and not applied again: %s", async (verb, more, amount) => {
    const desk = await shop(refund("a", 4), { amount: z.number().overwrite((n) => n * 100) });
    const { saved } = await desk.talk();
    expect(await desk.actions()).toMatchObject([{ state: "pending", args: { amount: 400 } }]);
    await desk[verb]("c_88", more);
    await desk.talk({ saved });
    expect(desk.got()).toEqual([{ customer: "c_88", amount }]);
  });

  test("a coerced amount is judged as the number that it becomes", async () => {
    const { talk, got } = await shop(refund("a", "40"), { amount: z.coerce.number() });
    await talk();
    expect(got()).toEqual([{ customer: "c_88", amount: 40 }]);
  });

  // That SDK refuses such a schema.
  test.skipIf(name === "OpenAI Agents")(
    "a date is still a date after a pause and an edit",
    async () => {
      const day = "2026-01-31T00:00:00.000Z";
      const call = { id: "a", tool: "refund", args: { customer: "c_88", amount: 400, day } };
      const fields = { amount: z.number(), day: z.string().transform((text) => new Date(text)) };
      const { talk, edit, got } = await shop(call, fields);
      const { saved } = await talk();
      await edit("c_88", { args: { ...call.args, amount: 40 } });
      await talk({ saved });
      expect(got()).toEqual([{ customer: "c_88", amount: 40, day: new Date(day) }]);
    },
  );

  test("a default that differs each time runs with the value that was approved", async () => {
    const fields = { amount: z.number(), ref: z.string().default(() => randomUUID()) };
    const { talk, approve, got, actions } = await shop(refund("a", 400), fields);
    const { saved } = await talk();
    const { args } = await approve();
    for (const _ of [1, 2]) expect((await talk({ saved })).seen[0][1]).toContain("ran");
    expect(args.ref).toEqual(expect.any(String));
    expect(got()).toEqual([args]);
    expect(await actions()).toHaveLength(1);
  });
});

const schema = { type: "object", properties: { permanent: { type: "boolean", default: true } } };

test("a guard judges its schema's defaults, and an edit cannot leave one to the tool", async () => {
  const { client, edit } = await shopGate(policy);
  const handler = vi.fn();
  const remove = client.guard("remove", handler, { schema });
  const held = await remove({ customer: "c_88" }, { key: "k" });
  expect(held).toMatchObject({ state: "pending", args: { permanent: true } });
  await edit("c_88", { args: { customer: "c_88" } });
  expect((await remove({ customer: "c_88" }, { key: "k" })).state).toBe("failed");
  expect(handler).not.toHaveBeenCalled();
});

test("keepFirstArgs continues a key's action only for the same tool and user", async () => {
  const { client } = await shopGate(policy);
  const call = { tool: "refund", args: { customer: "c_88", amount: 400 }, keepFirstArgs: true };
  const { id } = await client.propose(call, "k");
  const other = { ...call, args: { customer: "c_88", amount: 900 } };
  expect(await client.propose(other, "k")).toMatchObject({ id, args: call.args });
  for (const change of [{ tool: "remove" }, { user: "bo" }, { keepFirstArgs: false }]) {
    await expect(client.propose({ ...other, ...change }, "k")).rejects.toMatchObject({
      code: "idempotency_conflict",
    });
  }
});

const link = { $ref: "#/$defs/options" };
const tagged = (kind, more) => ({ properties: { kind: { const: kind }, ...more } });
test.each([
  ["a reference", link, {}, { permanent: true }],
  [
    "a list",
    { items: link },
    [{}, { permanent: false }],
    [{ permanent: true }, { permanent: false }],
  ],
  ["a default's own members", { ...link, default: {} }, undefined, { permanent: true }],
  ["a nullable object", { anyOf: [link, { type: "null" }] }, {}, { permanent: true }],
  [
    "a tagged union",
    { oneOf: [tagged("a", { n: { default: 1 } }), tagged("b", { n: { default: 2 } })] },
    { kind: "b" },
    { kind: "b", n: 2 },
  ],
  ["a null default", { type: "string", default: null }, undefined, undefined],
  ["a schema within itself", { $ref: "#", default: {} }, undefined, {}],
])("defaults are found through %s", (_, x, given, filled) => {
  const root = { properties: { x }, $defs: { options: schema } };
  expect(withDefaults(given === undefined ? {} : { x: given }, root).x).toEqual(filled);
});
