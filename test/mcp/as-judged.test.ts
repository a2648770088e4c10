import { expect, test } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { about, attach, call, clients, desk, refund, status, textOf } from "./setup.ts";

const told = /A reviewer changed the arguments.*"amount":40\b/;

async function edited(client, person) {
  await client.listTools();
  const { id } = about(await refund(client, 400));
  await person.edit(id, { revision: 1, args: { customer: "c_88", amount: 40 } });
  return refund(client, 400);
}

test.each(Object.keys(clients))("an edit is told in both parts of a result: %s", async (kind) => {
  const { start, person } = await desk();
  const client = await attach(start(), clients[kind]());
  const result = await edited(client, person);
  const structuredContent = { receipt: "r1", askfirst_notice: expect.stringMatching(told) };
  expect(result.isError).toBeUndefined();
  expect(textOf(result)).toMatch(told);
  expect(result.structuredContent).toEqual(structuredContent);
  expect(await status(client, about(result).id)).toMatchObject({ structuredContent });
});

test("where the output schema has no room for it, the whole result goes as text", async () => {
  const { start, person, served } = await desk();
  served.tools.at(-1).outputSchema.maxProperties = 1;
  const result = await edited(await attach(start()), person);
  expect(result.structuredContent).toBeUndefined();
  expect(textOf(result)).toMatch(told);
  expect(textOf(result)).toContain('{"receipt":"r1"}');
});

test("a server's default is judged, and an edit cannot leave it to the server", async () => {
  const remove = {
    class: "read",
    approvers: "finance",
    args: { permanent: { type: "boolean", optional: true } },
    rules: [{ if: { "args.permanent": { in: [true] } }, then: "ask" }],
  };
  const { start, served, person, firstPending } = await desk(
    definePolicy({ version: 1, tools: { remove } }),
  );
  const properties = { permanent: { type: "boolean", default: true } };
  served.tools.push({ name: "remove", inputSchema: { type: "object", properties } });
  const client = await attach(start());
  expect(about(await call(client, "remove")).state).toBe("pending");
  const { id, args } = await firstPending();
  expect(args).toEqual({ permanent: true });
  await person.edit(id, { revision: 1, args: {} });
  expect(about(await status(client, id)).state).toBe("failed");
  expect(served.calls).toEqual([]);
});
