import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { StdioClientTransport as V2Stdio } from "@modelcontextprotocol/client/stdio";
import { StdioClientTransport as V1Stdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, test } from "vitest";
import { builtPackage } from "../adapters/built.ts";
import { start as startProcess } from "../cli/processes.ts";
import { fileProject } from "./files.ts";
import {
  about,
  call,
  clients,
  connected,
  fileServer,
  inRepository,
  namesOf,
  TOKEN,
  textOf,
} from "./setup.ts";

const node = process.execPath;
const built = builtPackage();
const proxyArguments = ({ at, folder }, ...more) => [
  built.main,
  ...["mcp", "--policy", at("askfirst.yaml"), "--data", at(".askfirst"), "--wait", "0", ...more],
  ...["--", node, fileServer, folder],
];

function overStdio(kind, { folder, env }, args) {
  const Transport = kind === "v1" ? V1Stdio : V2Stdio;
  const transport = new Transport({ command: node, args, cwd: folder, env, stderr: "ignore" });
  return connected(clients[kind](), transport);
}

function inspect({ folder, env }, ...words) {
  const program = inRepository("node_modules/.bin/mcp-inspector");
  return new Promise((resolve, reject) => {
    // It prints a result with isError too, but then exits with a code of its own.
    execFile(node, [program, "--cli", ...words], { cwd: folder, env }, (error, stdout) =>
      stdout.startsWith("{") ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });
}

/** Each client, as a function that calls one tool. */
const drivers = {
  ...Object.fromEntries(
    Object.keys(clients).map((kind) => [
      kind,
      async (project) => {
        const client = await overStdio(kind, project, proxyArguments(project));
        expect(await namesOf(client)).not.toContain("move_file");
        return (tool, args) => call(client, tool, args);
      },
    ]),
  ),
  async "the Inspector"(project) {
    const env = { ...project.env, ASKFIRST_MCP_TOKEN: TOKEN };
    const proxy = startProcess(node, proxyArguments(project, "--listen", "0"), env);
    const [, url] = await proxy.sees(/listening on (\S+)\n/);
    return (tool, args) =>
      inspect(
        project,
        ...[url, "--header", `Authorization: Bearer ${TOKEN}`],
        ...["--method", "tools/call", "--tool-name", tool, "--tool-arg"],
        ...Object.entries(args).map((pair) => pair.join("=")),
      );
  },
};

test.each(Object.keys(drivers))(
  "the real file server, through the command and %s",
  async (kind) => {
    const project = await fileProject();
    const { at, folder, person, approve, ended, actions } = project;
    const use = await drivers[kind](project);
    const write = (path) => use("write_file", { path, content: "new" });
    const policy = readFileSync(at("askfirst.yaml"), "utf8");

    const [read, allowed, held, refused, dots, link, own] = await Promise.all([
      use("read_text_file", { path: at("notes.txt") }),
      write(at("drafts/a.txt")),
      write(at("report.txt")),
      write(at("notes.txt")),
      write(`${folder}/drafts/../site/a.txt`),
      write(at("drafts/link/b.txt")),
      write(at("askfirst.yaml")),
    ]);
    expect(textOf(read)).toBe("one\ntwo\n");
    expect([about(allowed).state, readFileSync(at("drafts/a.txt"), "utf8")]).toEqual([
      "succeeded",
      "new",
    ]);
    for (const each of [held, refused, dots, link]) expect(about(each).state).toBe("pending");
    expect(about(own).reason.code).toBe("protected_path");
    expect(existsSync(at("report.txt"))).toBe(false);

    await person.reject(about(refused).id, { revision: 1, reason: "Keep my notes." });
    await approve(about(held).id);
    await ended(about(held).id);
    expect(readFileSync(at("report.txt"), "utf8")).toBe("new");

    // A second run would bring the file back.
    rmSync(at("report.txt"));
    const [retry, again] = await Promise.all([write(at("report.txt")), write(at("notes.txt"))]);
    expect(retry.structuredContent.content).toContain("Successfully wrote");
    expect(textOf(again)).toContain("Keep my notes.");
    expect(existsSync(at("report.txt"))).toBe(false);
    expect(readFileSync(at("notes.txt"), "utf8")).toBe("one\ntwo\n");
    expect(readdirSync(at("site"))).toEqual([]);
    expect(readFileSync(at("askfirst.yaml"), "utf8")).toBe(policy);
    expect(await actions({ tools: ["write_file"] })).toHaveLength(6);
  },
);

test("the Inspector starts the proxy on stdio, and lists its tools", async () => {
  const project = await fileProject();
  const files = { command: node, args: proxyArguments(project) };
  writeFileSync(project.at("client.json"), JSON.stringify({ mcpServers: { files } }));
  const words = ["--config", "client.json", "--server", "files", "--method", "tools/list"];
  const { tools } = await inspect(project, ...words);
  expect(tools.map(({ name }) => name).sort()).toEqual([
    "askfirst_status",
    "edit_file",
    "list_allowed_directories",
    "list_directory",
    "read_text_file",
    "write_file",
  ]);
});

test.each(["the command", "proxy.mjs"])("the example's facts work through %s", async (way) => {
  const project = await fileProject();
  const { at, folder, env } = project;
  writeFileSync(at("built.js"), "// DO NOT EDIT\n");
  mkdirSync(at("node_modules"));
  symlinkSync(built.folder, at("node_modules/askfirst"));
  const args =
    way === "proxy.mjs"
      ? ["proxy.mjs", node, fileServer, "."]
      : proxyArguments(project, "--facts", "facts.mjs");
  const client = await overStdio("v1", { folder, env }, args);
  const write = (path) => call(client, "write_file", { path, content: "new" });

  expect(textOf(await write("built.js"))).toContain(
    "The first line of this file says DO NOT EDIT.",
  );
  expect(textOf(await write("facts.mjs"))).toMatch(/^Not run\. .*reaches the gate's own[^.]*\.$/);
  expect(about(await write("drafts/a.txt")).state).toBe("succeeded");
});
