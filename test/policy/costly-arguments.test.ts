import { expect, it } from "vitest";
import { pathsMoved } from "../../src/actions/paths.ts";
import { lookUpIn } from "../../src/files/look-up.ts";
import { areQuickToRead, readLine } from "../../src/policy/shell/read-line.ts";
import { folderWith, oneTool, run } from "./setup.ts";

it("doubts a line that the parser would take seconds over, and reads a long plain one", () => {
  const nested = `echo ${`\${a:-`.repeat(16_000)}${"}".repeat(16_000)}`;
  expect(readLine(nested).doubt).toBe("too_long");
  expect(readLine(`echo '${"(x) ".repeat(10_000)}'`).doubt).toBeUndefined();
  expect(areQuickToRead(Array(5000).fill("cat {1..999} {1..999}"))).toBe(false);
  expect(areQuickToRead(["ls", "echo $(date)"])).toBe(true);
});

it("resolves ten thousand files in the gate, and stops where paths are built to be costly", () => {
  const cwd = folderWith();
  const resolved = (count, path) => {
    const lookUp = lookUpIn({ cwd, isSecret: () => false, side: "gate" });
    return Array.from({ length: count }, (_, n) => lookUp({ written: path(n) })).at(-1);
  };
  expect(resolved(10_000, (n) => `src/app/${n}.ts`)).toEqual([`${cwd}/src/app/9999.ts`]);
  expect(resolved(1000, (n) => `${"d/../".repeat(780)}${n}`)).toEqual([]);
});

it("takes a path that can be followed no more for one that has moved", () => {
  const at = (...real) => [{ written: "a", real }];
  expect([pathsMoved(at("/a"), at()), pathsMoved(at(), at())]).toEqual([true, false]);
});

it("doubts text that a pattern cannot get through in time, and matches other long text", () => {
  const rules = [{ if: { "args.v": { matches: ".*a.{500}b.*c" } }, then: "ask" }];
  const policy = oneTool({ args: { v: "string" }, rules });
  const tosses = Array.from({ length: 200_000 }, (_, n) => (n * n).toString(2)).join("");
  const v = `c${tosses.slice(-4_000_000).replaceAll("0", "a").replaceAll("1", "b")}`;
  expect(run(policy, "t", { v }).verdict).toBe("ask");
  expect(run(policy, "t", { v: "x".repeat(30_000) }).verdict).toBe("allow");
});
