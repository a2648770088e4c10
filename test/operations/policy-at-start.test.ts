import {
  cpSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { gateOver } from "../../src/gate/gate.ts";
import { openCore } from "../../src/gate/open.ts";
import { definePolicy } from "../../src/index.ts";
import { main, startNode } from "../cli/processes.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";
import { on, query } from "./stores.ts";

/** A policy that is known by the name of its one tool. */
const document = (name) => ({ version: 1, tools: { [name]: { class: "read" } } });

function write(file, name, age = 0) {
  writeFileSync(file, JSON.stringify(document(name)));
  if (age > 0) utimesSync(file, Date.now() / 1000 - age, Date.now() / 1000 - age);
  return file;
}

async function start(store, policy) {
  let warning = null;
  const warn = (text) => {
    warning = text;
  };
  const gate = gateOver(await openCore({ ...store, policy, warn }));
  const [follows] = Object.keys((await gate.policy()).document.tools);
  await gate.close();
  return { follows, warning };
}

const activated = (follows) => ({ follows, warning: null });
const kept = (follows, why) => ({ follows, warning: expect.stringContaining(why) });

onEachStore((newStore) => {
  async function project() {
    const root = scratchFolder();
    const folder = join(root, "here");
    mkdirSync(folder);
    const store = { ...(await newStore()), data: join(folder, ".askfirst") };
    const file = write(join(folder, "askfirst.yaml"), "first", 60);
    expect(await start(store, file)).toEqual(activated("first"));
    return { root, folder, store, file };
  }

  it("activates an edit, and an edit that is taken back", async () => {
    const { store, file } = await project();
    expect(await start(store, write(file, "second"))).toEqual(activated("second"));
    expect(await start(store, write(file, "first"))).toEqual(activated("first"));
  });

  it("undoes no later apply, and activates an edit made after it", async () => {
    const { store, file } = await project();
    await on(store, "policy apply --policy", write(file, "applied", 30));
    expect(await start(store, write(file, "first"))).toEqual(kept("applied", "has replaced it"));
    expect(await start(store, write(file, "stale", 10))).toEqual(kept("applied", "is older"));
    expect(await start(store, write(file, "edited"))).toEqual(activated("edited"));
  });

  it("replaces no policy from another file or from code, and says what it follows", async () => {
    const { root, store, file } = await project();
    const other = write(join(root, "askfirst.yaml"), "other");
    expect(await start(store, other)).toEqual(kept("first", `from ${file}`));
    expect(await start(store, definePolicy(document("code")))).toEqual(
      kept("first", "applyPolicy"),
    );
    await on(store, "policy apply --policy", other);
    expect(await start(store, write(file, "edited"))).toEqual(kept("other", "policy apply"));
  });

  it("gives a copy of the active policy no say over it", async () => {
    const { root, store, file } = await project();
    const copy = join(root, "copy.yaml");
    cpSync(file, copy);
    expect(await start(store, copy)).toEqual(activated("first"));
    expect(await start(store, write(copy, "looser"))).toEqual(kept("first", "from elsewhere"));
    expect(await start(store, write(file, "edited"))).toEqual(activated("edited"));
  });

  it.each(["its source", "only its files, as 0.1.0 did"])(
    "follows edits in a project that was moved, where the store names %s",
    async (names) => {
      const { root, folder, store } = await project();
      if (names !== "its source") {
        const [{ value }] = await query(store, "SELECT value FROM settings WHERE name = 'policy'");
        const { hash, files } = JSON.parse(value);
        const sql = "UPDATE settings SET value = ? WHERE name = 'policy'";
        await query(store, sql, [JSON.stringify({ hash, files })]);
      }
      const there = join(root, "there");
      renameSync(folder, there);
      const moved = { ...store, data: join(there, ".askfirst") };
      const other = write(join(there, "other.yaml"), "other");
      expect(await start(moved, other)).toEqual(kept("first", "from elsewhere"));
      const edited = write(join(there, "askfirst.yaml"), "edited");
      expect(await start(moved, edited)).toEqual(activated("edited"));
    },
  );

  it("follows a link that leads to each new release, and not back to an old one", async () => {
    const [root, store] = [scratchFolder(), await newStore()];
    const link = join(root, "current.yaml");
    const release = (name) => {
      rmSync(link, { force: true });
      symlinkSync(write(join(root, `${name}.yaml`), name), link);
      return start(store, link);
    };
    expect(await release("one")).toEqual(activated("one"));
    expect(await release("two")).toEqual(activated("two"));
    expect(await release("one")).toEqual(kept("two", "has replaced it"));
  });

  it("activates an edit of a policy in code", async () => {
    const store = await newStore();
    await start(store, definePolicy(document("first")));
    expect(await start(store, definePolicy(document("edited")))).toEqual(activated("edited"));
  });
});

it("serves the stored policy when given another file, and says so", async () => {
  const [folder, data] = [scratchFolder(), scratchFolder()];
  const file = write(join(folder, "strict.yaml"), "strict");
  await start({ data }, file);
  const other = write(join(folder, "loose.yaml"), "loose");
  const server = startNode(main, ["serve", "--port=0", `--data=${data}`, `--policy=${other}`]);
  await server.sees(/It follows policy \w+, from .*strict\.yaml/);
  expect((await server.stop("SIGTERM")).stderr).toContain("loose.yaml was not activated");
});
