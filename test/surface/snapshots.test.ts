// What programs are written against. After an addition, "npm run snapshots" records it; a line that
// goes or changes breaks someone.
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { start } from "../cli/processes.ts";
import { enterEmptyFolder, ok } from "../cli/shell.ts";
import { buildPackage } from "../support/build.ts";
import { exportedTypes } from "./exported-types.ts";
import { everyHelp } from "./help.ts";

test("the exported types are those on record, and each one in a signature has a name", async () => {
  const { text, unnamed } = exportedTypes(await buildPackage());
  await expect(text).toMatchFileSnapshot("snapshots/types.txt");
  expect(unnamed).toEqual([]);
});

test("serve gives the OpenAPI document on record", async () => {
  const main = join(await buildPackage(), "dist/cli/main.js");
  enterEmptyFolder();
  await ok("init --email ana@shop.example");
  const server = start(process.execPath, [main, "serve", "--port", "0"]);
  const [, url] = await server.sees(/listening on (\S+)\n/);
  const document = await (await fetch(`${url}/openapi.json`)).json();
  await expect(stringify(document, { lineWidth: 100 })).toMatchFileSnapshot(
    "snapshots/openapi.yaml",
  );
});

test("every command's help is that on record", async () => {
  enterEmptyFolder();
  const pages = [...(await everyHelp())].map(
    ([words, help]) => `$ ${`askfirst ${words}`.trim()} --help\n${help}\n`,
  );
  await expect(pages.join("\n")).toMatchFileSnapshot("snapshots/help.txt");
});
