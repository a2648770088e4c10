import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, tsc } from "./built.ts";
import { scratchFolder } from "./shop-gate.ts";

test.each([
  ["ai", ["ai-sdk.ts", "others.ts"]],
  ["ai-7", ["ai-sdk.ts", "ai-sdk-7.ts"]],
])("gated tools keep their types, with %s", (ai, files) => {
  const project = join(scratchFolder(), "tsconfig.json");
  const compilerOptions = {
    noEmit: true,
    declaration: false,
    rootDir: root,
    typeRoots: [join(root, "node_modules/@types")],
    paths: { ai: [join(root, "node_modules", ai, "dist/index.d.ts")] },
  };
  const include = files.map((file) => join(root, "test/adapters/types", file));
  const base = join(root, "tsconfig.json");
  writeFileSync(project, JSON.stringify({ extends: base, compilerOptions, include }));
  const { status, stdout } = spawnSync(tsc, ["-p", project], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
