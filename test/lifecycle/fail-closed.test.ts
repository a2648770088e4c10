import { expect, it } from "vitest";
import { parseExportLine } from "../../src/audit/export-line.ts";
import { verifyChain } from "../../src/audit/verify.ts";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import { callOf } from "../policy/setup.ts";
import { deskPolicy, logOf, openDesk } from "../support/desk.ts";

const blocked = { verdict: "block", reason: { code: "decision_error" } };

function broken() {
  throw new Error("broken");
}

it("blocks when reading the call throws", () => {
  const args = Object.defineProperty({ amount: 1 }, "customer", { get: broken, enumerable: true });
  expect(decide(assess(deskPolicy(), callOf("refund", args)), () => 0)).toMatchObject(blocked);
});

it("blocks when a budget's use cannot be read", () => {
  const assessment = assess(deskPolicy(), callOf("refund", { customer: "c_1", amount: 1 }));
  expect(decide(assessment, () => 0).verdict).toBe("allow");
  expect(decide(assessment, broken)).toMatchObject(blocked);
});

it("fails a log in which the start of a payload was moved into its salt", async () => {
  const { gate } = await openDesk();
  const { entry, disclosure } = parseExportLine(JSON.stringify((await logOf(gate))[0]));
  const { salt, payload } = disclosure;
  const cut = payload.indexOf("{", 1);
  const moved = { salt: salt + payload.slice(0, cut), payload: payload.slice(cut) };
  expect(await verifyChain([{ entry, disclosure }], [])).toMatchObject({ ok: true });
  expect(await verifyChain([{ entry, disclosure: moved }], [])).toMatchObject({
    ok: false,
    seq: 1,
  });
});
