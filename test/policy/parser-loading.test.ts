import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { buildPackage } from "../support/build.ts";

test("only a policy with a shell argument loads the parser", async () => {
  const script = `
    import { createRequire } from "node:module";
    import { definePolicy, openGate } from "askfirst";
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((f) => f.includes("unbash"));
    for (const type of ["path", "shell"]) {
      const policy = definePolicy({ version: 1, tools: { t: { class: "read", args: { a: type } } } });
      const gate = await openGate({ policy, data: ":memory:" });
      await gate.agent("a").propose({ tool: "t", args: { a: "ls" } }, "key");
      await gate.close();
      console.log(loaded());
    }`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: await buildPackage(),
  });
  expect(output.toString()).toBe("false\ntrue\n");
});
