import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { starterPolicy } from "../../src/cli/start/starter-policy.ts";
import { start } from "../cli/processes.ts";
import { enterEmptyFolder } from "../cli/shell.ts";
import { buildPackage, packageFolder, root, tsc } from "../support/build.ts";
import { snippetsIn } from "./pages.ts";
import { surroundings } from "./surroundings.ts";

const folder = join(packageFolder(), "snippets");
const loopbackOnly = join(root, "test/adapters/loopback-only.js");

const programs = snippetsIn("ts", "js", "diff").map(({ place, language, code }) => {
  const phrase = Object.keys(surroundings).find((phrase) => code.includes(phrase));
  const { before = "", after = "", args = [], cannotRun } = surroundings[phrase] ?? {};
  const patched = language === "diff" ? code.replace(/^-.*\n|^[+ ]/gm, "") : code;
  const local = patched.replaceAll('"https://gate.example', 'server.url + "');
  const name = place.replace(/\W/g, "-");
  const file = `${name}.${language === "js" ? "js" : "ts"}`;
  return { place, phrase, name, file, args, cannotRun, text: [before, local, after].join("\n") };
});

let complaints = [];
beforeAll(async () => {
  await buildPackage();
  mkdirSync(folder);
  for (const { file, text } of programs) writeFileSync(join(folder, file), text);
  const compilerOptions = {
    module: "nodenext",
    target: "es2023",
    lib: ["es2023"],
    types: ["node"],
    strict: true,
    skipLibCheck: true,
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const { status, stdout } = spawnSync(tsc, ["--pretty", "false"], {
    cwd: folder,
    encoding: "utf8",
  });
  complaints = stdout.split(/\n(?! )/).filter(Boolean);
  expect(status === 0).toBe(complaints.length === 0);
  expect(complaints.filter((line) => !programs.some(({ file }) => line.startsWith(file)))).toEqual(
    [],
  );
});

for (const { place, name, file, args, cannotRun } of programs) {
  test(`${place} ${cannotRun ? `is only type-checked: ${cannotRun}` : "runs"}`, async () => {
    expect(complaints.filter((line) => line.startsWith(file))).toEqual([]);
    if (cannotRun) return;
    enterEmptyFolder();
    writeFileSync("askfirst.yaml", starterPolicy);
    const program = ["--import", loopbackOnly, join(folder, `${name}.js`), ...args];
    const { code, stderr } = await start(process.execPath, program).ended;
    expect(code, stderr).toBe(0);
  });
}

test("no surroundings outlive their snippet", () => {
  expect(new Set(programs.flatMap(({ phrase }) => phrase ?? []))).toEqual(
    new Set(Object.keys(surroundings)),
  );
});
