import { expect, it } from "vitest";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { canonical } from "../../src/json/canonical.ts";
import texts from "../contract/canonical.json" with { type: "json" };
import grants from "../contract/grants.json" with { type: "json" };

// The Python client passes the same vectors.

it.each(texts)("writes $json canonically", (vector) => {
  expect(canonical(JSON.parse(vector.json))).toBe(vector.canonical);
});

it.each(grants.cases)("judges $name", async ({ grant, fails }) => {
  const now = () => grants.now * 1000;
  const expected = { ...grants.expected, keys: grants.keys, used: usedGrantsInMemory(now), now };
  if (!fails) expect((await verifyGrant(grant, expected)).action).toBe("act_1");
  await expect(verifyGrant(grant, expected)).rejects.toThrow(`the ${fails ?? "single use"} check`);
});
