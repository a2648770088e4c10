import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { contentsOf, on, query, reopen } from "../operations/stores.ts";
import { deskPolicy, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, onPostgres, scratchFolder } from "../support/stores.ts";

const MARK = "zq7marker";

function bytesIn(folder) {
  const files = readdirSync(folder).filter((name) => name.includes("askfirst.db"));
  return files.map((name) => readFileSync(join(folder, name), "latin1")).join();
}

async function backupOf(store) {
  const file = join(scratchFolder(), "gate.backup");
  expect(await on(store, "backup", file)).toMatchObject({ code: 0 });
  return readFileSync(file, "latin1");
}

const policy = deskPolicy(({ tools }) => {
  const secret = (type) => ({ type, secret: true, optional: true });
  Object.assign(tools.set_password.args, { notify: secret("email"), vault: secret("path") });
  tools.set_password.facts = { old: secret("string") };
});

const args = (n) => ({
  account: `a${n}`,
  password: `${MARK}-${n}`,
  notify: `${MARK}@example.com`,
  vault: `/srv/${MARK}`,
});

onEachStore((newStore) => {
  it("writes no secret in plain text, and gives it to the claimant on another node", async () => {
    const store = await newStore();
    const [here, there] = [
      await openDesk({ ...store, policy }),
      await openDesk({ ...store, policy }),
    ];
    const more = { facts: { old: `${MARK}-old` }, rationale: `Set ${MARK}-1` };
    const first = await here.propose("set_password", args(1), more);
    await here.propose("set_password", args(2));
    const edited = await here.edit(first, { ...args(1), password: `${MARK}-edited` });
    const { action, grant } = await there.claim(edited);
    expect(action.args).toEqual({ ...args(1), password: `${MARK}-edited` });
    expect((await here.claim(edited)).grant).toBe(grant);

    const rows = JSON.stringify(await contentsOf(store));
    for (const text of [rows, await backupOf(store)]) {
      expect(text).not.toContain(MARK);
      expect(text).not.toContain(grant);
    }
  });

  it("drops a secret when its action ends, and still hides it in what is said later", async () => {
    const store = await newStore();
    const desk = await openDesk({ ...store, policy });
    const [done, rejected, expired] = await Promise.all(
      [1, 2, 3].map((n) => desk.propose("set_password", args(n))),
    );
    expect((await desk.ana.reveal(done.id)).args).toEqual(args(1));
    await desk.claim(await desk.approve(done));
    await desk.report(done, "succeeded");
    await desk.reject(rejected);
    const other = await reopen(store, { now: () => Date.now() + 5 * 3_600_000 });
    await other.sweep();

    const { keyring } = coreOf(other);
    for (const { id } of [done, rejected, expired]) {
      const [{ body }] = await query(store, "SELECT body FROM actions WHERE id = ?", [id]);
      expect(body + keyring.unseal(JSON.parse(body).sealed, id)).not.toContain(MARK);
    }
    const hold = (await other.admin().holds()).find(({ action }) => action.id === rejected.id);
    await other.admin().liftHold(hold.id, { reason: `Too weak: ${MARK}-2.` });
    const rows = JSON.stringify(await contentsOf(store));
    expect(rows).toContain("Too weak: [hidden].");
    expect(rows).not.toContain(MARK);
  });

  it("opens a sealed value in no other action's row", async () => {
    const store = await newStore();
    const desk = await openDesk({ ...store, policy, verify: false });
    const [one, other] = await Promise.all(
      [1, 2].map((n) => desk.propose("set_password", args(n))),
    );
    const bodyOf = async ({ id }) =>
      JSON.parse((await query(store, "SELECT body FROM actions WHERE id = ?", [id]))[0].body);
    const body = JSON.stringify({ ...(await bodyOf(other)), sealed: (await bodyOf(one)).sealed });
    await query(store, "UPDATE actions SET body = ? WHERE id = ?", [body, other.id]);
    const { ana } = await openDesk({ ...store, policy, verify: false });
    expect(await refusal(ana.reveal(other.id))).toBe("store_unavailable");
  });
});

it("leaves no secret in SQLite's files", async () => {
  const data = scratchFolder();
  const desk = await openDesk({ data, policy });
  await desk.claim(await desk.approve(await desk.propose("set_password", args(1))));
  expect(bytesIn(data)).not.toContain(MARK);
});

const stored = join(import.meta.dirname, "../surface/stored/0.1.0");
const { now } = JSON.parse(readFileSync(join(stored, "expected.json"), "utf8"));
const PIN = '"pin":"4711"';

function oldStore() {
  const data = scratchFolder();
  cpSync(join(stored, "data"), data, { recursive: true });
  expect(bytesIn(data)).toContain(PIN);
  return { data };
}

it("seals what 0.1.0 stored, and leaves no copy in the files", async () => {
  const store = oldStore();
  const gate = await reopen(store, { now: () => now });
  expect(await gate.audit.verify()).toMatchObject({ ok: true });
  expect(bytesIn(store.data)).not.toContain(PIN);
});

it("seals what 0.1.0 stored before it is backed up", async () => {
  expect(await backupOf(oldStore())).not.toContain(PIN);
});

onPostgres((newStore) => {
  it("seals what 0.1.0 stored before it is moved", async () => {
    const store = { ...(await newStore()), ...oldStore() };
    expect(await on(store, "move")).toMatchObject({ code: 0 });
    expect(JSON.stringify((await contentsOf(store)).actions)).not.toMatch(/pin\W+4711/);
  });
});
