import { expect, it } from "vitest";
import { normalForm } from "../../src/policy/target.ts";
import { oneTool, run } from "./setup.ts";

const marks = (pairs) => "\u0301\u0316".repeat(pairs);
const policyFor = (type) => oneTool({ args: { to: type }, target: "to" });

it.each([
  ["80,000 marks", "string", `a${marks(40_000)}`, "too_long", "8192"],
  ["4 MiB of ligatures", "string", "\uFDFA".repeat(1_390_000), "too_long", "8192"],
  ["a run of marks", "string", `a${marks(16)}`, "too_many_marks", "30"],
  ["marks between invisibles", "string", `${marks(10)}\u200B`.repeat(6), "too_many_marks", "30"],
  ["targets that grow", "list", Array(100).fill("\uFDFA".repeat(1000)), "too_long", "200000"],
  ["an unreadable address", "email", "\uFDFA".repeat(200_000), "too_long", "131072"],
])("blocks %s, and names the limit", (_name, type, to, problem, expected) => {
  expect(run(policyFor(type), "t", { to })).toMatchObject({
    verdict: "block",
    reason: { argument: "to", problem, expected },
  });
});

it("limits recipients that are not the target", () => {
  const policy = oneTool({ args: { id: "string", cc: "email" }, target: "id" });
  const { reason } = run(policy, "t", { id: "1", cc: marks(60) });
  expect(reason).toMatchObject({ argument: "cc", problem: "too_many_marks" });
});

it("takes a target at the limits", () => {
  for (const to of ["x".repeat(8192), `a${marks(15)}`]) {
    expect(run(policyFor("string"), "t", { to }).targets).toEqual([normalForm(to)]);
  }
});

it("normalises other text with a million marks, and keeps its words", () => {
  expect(normalForm(`x${marks(500_000)} ANA`).endsWith(" ana")).toBe(true);
});
