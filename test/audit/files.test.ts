import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { verifyExport } from "../../src/files/read-export.ts";
import { chain, checkpointOf, keyring, linesOf, saved } from "./sample-log.ts";

const records = chain(4);
const clean = {
  log: `${linesOf(records).join("\n")}\n`,
  checkpoint: `${checkpointOf(records[3])}\n`,
  keys: `${JSON.stringify(keyring.jwks(), null, 2)}\n`,
};

function verify(changed) {
  const { log, checkpoint, keys } = { ...clean, ...changed };
  return verifyExport(saved(log), { checkpointFiles: [saved(checkpoint)], keysFile: saved(keys) });
}

const refusal = (text) => ({ code: "invalid_request", message: expect.stringContaining(text) });
const sound = { ok: true, tenants: [{ entries: 4, checkpointed: 4 }] };

describe.each(["log", "checkpoint", "keys"])("the %s file", (file) => {
  it.each([
    ["a byte order mark", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["no last newline", (text) => text.trimEnd()],
    ["blank lines and spaces", (text) => `\n${text.replaceAll("\n", " \n\n  ")}`],
  ])("means the same with %s", async (_, resave) => {
    expect(await verify({ [file]: resave(clean[file]) })).toMatchObject(sound);
  });

  it("in UTF-16 is refused with the cause", async () => {
    const bytes = Buffer.from(`\ufeff${clean[file]}`, "utf16le");
    await expect(verify({ [file]: bytes })).rejects.toMatchObject(refusal("Save it as UTF-8"));
  });
});

it("verifies an export whose members another program reordered and respelt", async () => {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const log = linesOf(records)
    .map((line) =>
      JSON.stringify(JSON.parse(line), reversed).replace("1e+21", `1${"0".repeat(21)}`),
    )
    .join("\n");
  expect(await verify({ log })).toMatchObject(sound);
});

it("says how to restore an export that was pretty-printed", async () => {
  const log = JSON.stringify(JSON.parse(linesOf(records)[0]), null, 2);
  expect((await verify({ log })).message).toContain("jq -c");
});

it("reads lines that are longer than a chunk of the file", async () => {
  const long = chain(4, { payloadOf: () => ({ body: "é😀".repeat(50_000) }) });
  const files = { log: linesOf(long).join("\n"), checkpoint: checkpointOf(long[3]) };
  expect(await verify(files)).toMatchObject(sound);
});

it("writes no hidden character into an export", () => {
  expect(clean.log).toContain("José\\u202e");
});

it.each([
  [{ checkpoint: "\n" }, "holds no checkpoint"],
  [{ checkpoint: clean.checkpoint.replace(/.{70}/g, "$&\n") }, "line 1: expected one whole"],
  [{ keys: "[]" }, "is not a JWKS"],
])("lets no unusable file turn a check off (%#)", async (files, text) => {
  await expect(verify(files)).rejects.toMatchObject(refusal(text));
});

it("refuses a checkpoint without keys, and a file that is not there", async () => {
  const checkpointFiles = [saved(clean.checkpoint)];
  await expect(verifyExport(saved(clean.log), { checkpointFiles })).rejects.toMatchObject(
    refusal("public keys"),
  );
  await expect(verifyExport(`${saved("")}.gone`, { checkpointFiles: [] })).rejects.toMatchObject(
    refusal("Cannot read"),
  );
});

describe("the independent verifier in docs/audit.md", () => {
  const page = readFileSync(new URL("../../docs/audit.md", import.meta.url), "utf8");
  const lines = linesOf(records.with(1, { ...records[1], disclosure: "erased" }));

  function run(log, checkpoint = clean.checkpoint) {
    const script = saved(/```js\n(.*?)```/s.exec(page)[1], "verify.mjs");
    const files = [log.join("\n"), checkpoint, clean.keys].map((text) => saved(text));
    return spawnSync(process.execPath, [script, ...files], { encoding: "utf8" });
  }

  it("accepts a sound log", () => {
    expect(run(lines)).toMatchObject({ status: 0, stdout: "4 entries verify\n" });
  });

  it.each([
    ["an altered payload", lines.with(2, lines[2].replace("3.5", "9.5")), "line 3: payload"],
    ["an altered entry", lines.with(2, lines[2].replace("pending", "approved")), "line 3: hash"],
    ["a removed entry", lines.toSpliced(1, 1), "line 2: seq"],
    ["a shortened log", lines.slice(0, 3), "entry 4 is missing or rewritten"],
  ])("refuses %s", (_, log, text) => {
    expect(run(log)).toMatchObject({ status: 1, stderr: expect.stringContaining(text) });
  });

  it("refuses a forged checkpoint", () => {
    const forged = clean.checkpoint.split(".").with(1, checkpointOf(records[2]).split(".")[1]);
    expect(run(lines, forged.join(".")).stderr).toContain("checkpoint: signature");
  });
});
