// Runs the real coding agents behind the built hook, and records their events for the tests.
// Usage: npm run test:agents -- FOLDER [AGENT…], where FOLDER has the agents' npm packages.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { codingAgents } from "../../../../src/adapters/coding/agents/index.ts";
import { openGate } from "../../../../src/index.ts";
import { editThePush, OUTCOMES, PROMPT, script } from "../session.ts";
import { realAgents, versionOf } from "./agents.ts";
import { scriptedModel } from "./scripted-model.ts";

const main = fileURLToPath(new URL("../../../../dist/cli/main.js", import.meta.url));
const [packages, ...names] = process.argv.slice(2);
assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Only loopback may be reachable.");

function write(file, content, mode) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
}

async function check(name, root) {
  const agent = realAgents[name];
  const program = resolve(packages, "node_modules/.bin", name);
  const [cwd, HOME, log] = ["project", "home", "events"].map((each) => join(root, each));
  const env = { PATH: `${root}/bin:${process.env.PATH}`, HOME, PWD: cwd };
  const place = { cwd, env, encoding: "utf8" };
  const askfirst = (...args) => spawnSync(process.execPath, [main, ...args], place);
  /** Puts this shell code in place of `node`, where that would start the hook. */
  const onHook = (code) =>
    write(
      join(root, "bin/node"),
      `#!/bin/sh\nif [ "$2" = hook ]; then ${code}; exit; fi\nexec ${process.execPath} "$@"\n`,
      0o755,
    );

  async function chat(calls) {
    const model = await scriptedModel(calls);
    for (const [file, content] of Object.entries(agent.home(model.url, cwd))) {
      write(join(HOME, file), content);
    }
    if (agent.trust) {
      assert.equal(askfirst("hook", "status").status, 1);
      fs.appendFileSync(join(HOME, ".codex/config.toml"), await agent.trust(program, place));
    }
    assert.equal(askfirst("hook", "status").status, 0);
    const child = spawn(program, [...agent.args, PROMPT], {
      ...{ cwd, env: { ...env, ...agent.env?.(model.url) } },
      ...{ stdio: ["ignore", "ignore", "pipe"], timeout: 120_000 },
    });
    const [problems, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    model.close();
    assert.equal(code, 0, problems);
    return JSON.stringify(model.requests.at(-1));
  }

  write(join(cwd, "build/kept"), "");
  fs.mkdirSync(HOME);
  execFileSync("git", ["init", "--quiet"], place);
  assert.equal(askfirst("hook", "install", "--for", name, "--wait=3s").status, 0);
  const token = askfirst("init", "--email", "dev@example.com").stdout.trim();
  const gate = await openGate({ policy: null, data: join(cwd, ".askfirst") });

  onHook(`{ cat; echo; } | tee -a ${log} | ${process.execPath} "$@"`);
  const chatting = chat(script(agent, cwd, codingAgents[name].file));
  while (!(await Promise.race([chatting, sleep(200)]))) await editThePush(gate, token);
  const heard = await chatting;
  const { items } = await gate.admin().list({ order: "oldest" });
  await gate.close();
  assert.deepEqual(
    items.map(({ state }) => state),
    OUTCOMES,
  );
  assert.match(heard, /No commits yet.*Not run yet/);
  for (const file of ["build/kept", "notes.json", "edited"]) assert(fs.existsSync(join(cwd, file)));

  const failures = { missing: `${process.execPath} gone.js`, crashing: "kill -9 $$", silent: ":" };
  for (const [failure, code] of Object.entries(failures)) {
    onHook(code);
    assert.match(await chat([agent.run("touch ran")]), /askfirst gave no decision/, failure);
    assert(!fs.existsSync(join(cwd, "ran")), `A call ran past a ${failure} hook.`);
  }

  const version = versionOf(program, place);
  const lines = fs.readFileSync(log, "utf8").replaceAll(root, "/recorded").split("\n");
  const recording = [JSON.stringify({ version }), ...lines.filter(Boolean), ""].join("\n");
  write(fileURLToPath(new URL(`../recorded/${name}.jsonl`, import.meta.url)), recording);
  console.log(`${name} ${version}: ran git status, was held on rm -rf, and failed closed`);
}

for (const name of names.length > 0 ? names : Object.keys(realAgents)) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "askfirst-agent-")));
  // Removing the folder ends the resident too.
  await check(name, root).finally(() => fs.rmSync(root, { recursive: true, force: true }));
}
