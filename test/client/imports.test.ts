import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import * as client from "../../src/client/index.ts";
import { saved } from "../audit/sample-log.ts";

/** Every module that a fresh process resolves when it imports `entry`. */
function modulesOf(entry) {
  const log = saved("");
  const hook = saved(
    `import { appendFileSync } from "node:fs";
    export async function resolve(specifier, context, next) {
      const found = await next(specifier, context);
      appendFileSync(${JSON.stringify(log)}, found.url + "\\n");
      return found;
    }`,
    "hook.mjs",
  );
  const script = `
    import { register } from "node:module";
    import { pathToFileURL } from "node:url";
    register(pathToFileURL(process.argv[1]));
    await import("${new URL(entry, import.meta.url)}");`;
  execFileSync(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script, hook]);
  return readFileSync(log, "utf8");
}

it("loads no database, server or policy engine", () => {
  const modules = modulesOf("../../src/client/index.ts");
  const packages = new Set(modules.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g));
  expect([...packages].sort()).toEqual(["canonicalize", "jose", "zod"]);
  expect(modules).toContain("/src/client/transport.ts");
  expect(modules).not.toMatch(/\/src\/(store|gate|server|files)\//);
});

it("exports these names and no others", () => {
  expect(Object.keys(client).sort()).toEqual([
    "AskfirstError",
    "NoEffectError",
    "connect",
    "runExecutor",
    "runExecutorOnce",
    "usedGrantsInMemory",
    "verifyGrant",
  ]);
});
