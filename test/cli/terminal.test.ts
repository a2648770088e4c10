import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { main, nodeArguments, start } from "./processes.ts";
import { enterEmptyFolder, ok, project } from "./shell.ts";

test("demo --auto allows, holds and blocks, and leaves nothing behind", async () => {
  enterEmptyFolder();
  mkdirSync("tmp");
  vi.stubEnv("TMPDIR", resolve("tmp"));
  const shown = await ok("demo --auto");
  expect(shown.match(/(?<=^ {2})(?:allowed|held|approved|rejected|blocked)/gm).join(" ")).toBe(
    "allowed allowed allowed held approved allowed held rejected blocked blocked blocked " +
      "allowed allowed allowed allowed held rejected",
  );
  expect(shown).toMatch(
    /allowed +Pay \$640.*held +Pay \$180.*⚠ First seen in the result of read_invoice/s,
  );
  expect(shown.match(/(?:refund|credit) of \S+ to \S+$/gm)).toEqual([
    "refund of $12.50 to c_17",
    "refund of $432.18 to c_88",
  ]);
  expect(readdirSync(".", { recursive: true })).toEqual(["tmp"]);
});

const hasScript = /util-linux/.test(String(spawnSync("script", ["--version"]).stdout));

describe.skipIf(!hasScript)("in a terminal (skipped without util-linux's script)", () => {
  function inTerminal(args, env) {
    const words = [process.execPath, ...nodeArguments(main), ...args];
    const line = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    return start("script", ["-qec", line, "/dev/null"], env);
  }

  test("the demo runs only what the person approves", async () => {
    enterEmptyFolder();
    const demo = inTerminal(["demo", "--terminal"]);
    await demo.sees(/432\.18.*\[a\/r\/q\]/s);
    demo.type("a\n");
    await demo.sees(/4,900.*\[a\/r\/q\]/s);
    demo.type("q\n");
    const { code, stdout } = await demo.ended;
    expect(code).toBe(0);
    expect(stdout.split("reached the ledger")[1].match(/\$[\d,.]+/g)).toEqual([
      "$12.50",
      "$432.18",
    ]);
  });

  test("a flagged approval is typed, and a rejection offers only this call", async () => {
    const { token, refund, agent } = await project();
    const [flagged, other] = [
      await refund(400, "c_1", { confidence: 0.2 }),
      await refund(90, "c_1"),
    ];
    const approving = inTerminal(["approve", flagged.id], { ASKFIRST_TOKEN: token });
    await approving.sees(/20% confident.*Type its amount \(\$400\.00\)/s);
    approving.type("400\n");
    expect((await approving.ended).code).toBe(0);

    const rejecting = inTerminal(["reject", other.id], { ASKFIRST_TOKEN: token });
    await rejecting.sees(/also ends 1 other.*approved by ana.*\[o\]nly this call/s);
    rejecting.type("o\n");
    expect((await rejecting.ended).code).toBe(0);
    expect((await agent.get(other.id)).state).toBe("rejected");
    expect((await agent.get(flagged.id)).state).toBe("approved");
  });

  test("a group's total is taken as it is shown, whatever the person's language", async () => {
    const { token, refund, agent, gate } = await project();
    await gate.reviewer(token).setPreferences({ locale: "pt-BR" });
    const ask = await refund(400.5, "c_1", { run: "r" });
    await refund(600, "c_2", { run: "r" });
    const approving = inTerminal(["approve-group", "--run", "r"], { ASKFIRST_TOKEN: token });
    await approving.sees(/their total \(\$1,000\.50\)/);
    approving.type("1,000.50\n");
    expect((await approving.ended).code).toBe(0);
    expect((await agent.get(ask.id)).state).toBe("approved");
  });

  test("a yes covers the revision that was shown, not one made meanwhile", async () => {
    const { token, refund, agent } = await project();
    const { id } = await refund(400);
    await ok("people add bo@shop.example --roles finance");
    const approving = inTerminal(["approve", id], { ASKFIRST_TOKEN: token });
    await approving.sees(/\$400\.00.*Approve revision 1\?/s);
    await ok(`edit ${id} --set amount=900 --token`, await ok("people token bo@shop.example"));
    approving.type("y\n");
    expect((await approving.ended).code).toBe(1);
    expect(await agent.get(id)).toMatchObject({ state: "pending", revision: 2, votes: [] });
  });
});
