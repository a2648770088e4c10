import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { pathToFileURL } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { fileProject } from "./files.ts";
import { about, attach, call, clients, eventually, fileServer, status, textOf } from "./setup.ts";

async function served(client?) {
  const project = await fileProject();
  const { folder, env, start } = project;
  const parameters = {
    command: process.execPath,
    args: [fileServer, folder],
    env,
    stderr: "ignore",
  };
  const proxy = await attach(
    start({ upstream: () => new StdioClientTransport(parameters) }),
    client,
  );
  const write = (path, content = "new") => call(proxy, "write_file", { path, content });
  return { ...project, client: proxy, write };
}

test("no spelling of a path escapes a rule or reaches the gate's own files", async () => {
  const { at, folder, client, write, actions } = await served();
  vi.stubEnv("HOME", folder);
  onTestFinished(() => vi.unstubAllEnvs());
  symlinkSync(at("askfirst.yaml"), at("drafts/policy"));
  symlinkSync(at("site"), at("drafts/caf\u00e9"));
  symlinkSync(at("site"), at("drafts/\u212a"));
  symlinkSync(folder, at("drafts/\u00e9"));
  const policy = readFileSync(at("askfirst.yaml"), "utf8");

  const expected = {
    "drafts/a.txt": "succeeded",
    "~/drafts/b.txt": "succeeded",
    "drafts/../site/a.txt": "pending",
    "drafts/link/b.txt": "pending",
    [`${folder}/drafts/link/../c.txt`]: "pending",
    [`${folder}/drafts-2/a.txt`]: "pending",
    // The server takes these for the links above, whose names are equal in normal form.
    "drafts/cafe\u0301/d.txt": "pending",
    "drafts/K/e.txt": "pending",
    "drafts/e\u0301/askfirst.yaml": "blocked",
    "askfirst.yaml": "blocked",
    "./site/../askfirst.yaml": "blocked",
    "~/askfirst.yaml": "blocked",
    "drafts/policy": "blocked",
    ".askfirst/askfirst.db": "blocked",
    [`${folder}/notes.txt/x/../../drafts/policy`]: "invalid_request",
    [`file://${folder}/askfirst.yaml`]: "invalid_request",
    "~root/a.txt": "invalid_request",
    "": "invalid_request",
  };
  const found = {};
  for (const path of Object.keys(expected)) {
    const { state, fault } = about(await write(path));
    found[path] = state ?? fault;
  }
  expect(found).toEqual(expected);
  expect(readdirSync(at("site"))).toEqual([]);
  expect(readFileSync(at("askfirst.yaml"), "utf8")).toBe(policy);

  // A write must not fetch for its diff what a read would be refused.
  for (const path of ["private/salaries.txt", "drafts/policy"]) {
    expect(about(await call(client, "read_text_file", { path })).state).toBe("blocked");
    await write(path);
  }
  const stored = JSON.stringify(await actions({ limit: 200 }));
  expect(stored).not.toMatch(/top secret|approvers: reviewer/);
});

test("a relative path starts at the client's root, as it does for the server", async () => {
  const rooted = clients.v1({ capabilities: { roots: {} } });
  const root = {};
  rooted.setRequestHandler(ListRootsRequestSchema, async () => ({
    roots: [{ uri: await eventually(() => root.uri) }],
  }));
  const { at, client, write, person } = await served(rooted);
  root.uri = pathToFileURL(at("site")).href;
  await eventually(async () =>
    textOf(await call(client, "list_allowed_directories")).endsWith("site"),
  );
  const { id } = about(await write("drafts/a.txt"));
  expect(await person.get(id)).toMatchObject({
    state: "pending",
    args: { path: at("site/drafts/a.txt") },
  });
});

test("a path that is swapped or edited during the wait is judged again", async () => {
  const { at, client, write, person, approve } = await served();
  mkdirSync(at("out"));
  const swapped = about(await write("out/a.txt")).id;
  rmSync(at("out"), { recursive: true });
  symlinkSync(at("site"), at("out"));
  await approve(swapped);
  expect(about(await status(client, swapped))).toMatchObject({
    state: "pending",
    reason: { code: "paths_changed" },
  });
  expect(existsSync(at("site/a.txt"))).toBe(false);

  const edited = about(await write("b.txt")).id;
  await person.edit(edited, { revision: 1, args: { path: "site/b.txt", content: "new" } });
  expect(textOf(await status(client, edited))).toContain("must be an absolute path");
  expect(readdirSync(at("site"))).toEqual([]);
});

test("an approved write does not undo a change that its diff never showed", async () => {
  const { at, client, write, approve } = await served();
  for (const path of ["notes.txt", "new.txt"]) {
    const { id } = about(await write(path));
    writeFileSync(at(path), "a day's work");
    await approve(id);
    const refused = await status(client, id);
    expect(about(refused).state).toBe("failed");
    expect(textOf(refused)).toContain("The file has changed");
    expect(readFileSync(at(path), "utf8")).toBe("a day's work");

    const again = await approve(about(await write(path)).id);
    expect(again.facts.before).toBe("a day's work");
    expect(about(await status(client, again.id)).state).toBe("succeeded");
  }
});

test("after an edit, no reader is shown what the first proposal would have left", async () => {
  const { at, write, person, actions } = await served();
  const { id } = about(await write("notes.txt"));
  const args = { path: at("notes.txt"), content: "edited" };
  const edited = await person.edit(id, { revision: 1, args });
  for (const { facts } of [edited, ...(await actions({ tools: ["write_file"] }))]) {
    expect(facts).toEqual({ before: "one\ntwo\n" });
  }
});

test("the reviewer's before and after are what the server then writes", async () => {
  const { at, client, write, person, approve } = await served();
  writeFileSync(at("dos.txt"), "a\r\nb\r\nb\r\n");
  writeFileSync(at("image.bin"), Buffer.of(0, 255));
  const edit = (path, ...edits) => call(client, "edit_file", { path, edits });
  const twoEdits = [
    { oldText: "b\r\n", newText: "$& c\n" },
    { oldText: "c", newText: "d" },
  ];
  for (const [path, before, held] of [
    ["notes.txt", "one\ntwo\n", await write("notes.txt")],
    ["new.txt", "", await write("new.txt")],
    ["dos.txt", "a\r\nb\r\nb\r\n", await edit("dos.txt", ...twoEdits)],
  ]) {
    const { id, facts } = await approve(about(held).id);
    expect(about(await status(client, id)).state).toBe("succeeded");
    expect(facts).toEqual({ before, after: readFileSync(at(path), "utf8") });
  }
  for (const held of [
    await write("image.bin"),
    await edit("dos.txt", { oldText: " a ", newText: "" }),
  ]) {
    expect((await person.get(about(held).id)).facts).toBeUndefined();
  }
});
