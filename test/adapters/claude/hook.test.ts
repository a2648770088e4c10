import { expect, onTestFinished, test, vi } from "vitest";
import { gateHooks } from "../../../src/adapters/claude-agent.ts";
import { served } from "../shop-gate.ts";
import { before, codingProject, hookOver } from "./project.ts";

const denied = (text) => ({
  hookSpecificOutput: {
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining(text),
  },
});

test("a call approved after the wait runs when it is sent again, and only that once", async () => {
  const { cwd, client, developer, actions } = await codingProject();
  const hook = hookOver(client);
  const push = (id) => hook(before(cwd, id, "Bash", { command: "git push", description: id }));
  const first = await push("one");
  const [{ id, revision, rationale }] = await actions();
  expect(first).toMatchObject(denied(`askfirst approve ${id}`));
  expect([first.systemMessage, rationale]).toEqual([expect.stringContaining(id), "one"]);
  expect(await push("two")).toMatchObject(denied(id));

  await developer.approve(id, { revision });
  expect((await push("three")).hookSpecificOutput.permissionDecision).toBe("allow");
  expect(await push("three")).toMatchObject(denied("running now"));
  await hook({ ...before(cwd, "three"), hook_event_name: "PostToolUse" });
  expect(await push("four")).toMatchObject(denied("Not run yet"));
  expect(await actions()).toMatchObject([{ state: "succeeded" }, { state: "pending" }]);
});

test("an approval is good only in the folder that the reviewer saw", async () => {
  const { cwd, client, developer, actions } = await codingProject();
  const hook = hookOver(client);
  const remove = (id, folder) => hook(before(folder, id, "Bash", { command: "rm -r build" }));
  await remove("one", `${cwd}/a`);
  const [{ id, facts }] = await actions();
  expect(facts.cwd).toBe(`${cwd}/a`);
  await developer.approve(id, { revision: 1 });
  expect(await remove("two", `${cwd}/b`)).toMatchObject(denied("Not run yet"));
  expect((await remove("three", `${cwd}/a`)).hookSpecificOutput.permissionDecision).toBe("allow");
});

test("a call edited after the wait runs as edited when it is sent again, and once", async () => {
  const { cwd, client, developer, actions } = await codingProject();
  const hook = hookOver(client);
  const push = (id) => hook(before(cwd, id, "Bash", { command: "git push --force" }));
  await push("one");
  const [{ id }] = await actions();
  await developer.edit(id, { revision: 1, args: { command: "git push" } });

  const answers = await Promise.all([push("two"), push("three")]);
  const allowed = answers
    .map(({ hookSpecificOutput }) => hookSpecificOutput)
    .filter(({ permissionDecision }) => permissionDecision !== "deny");
  expect(allowed).toMatchObject([
    {
      updatedInput: { command: "git push" },
      additionalContext: expect.stringContaining("changed"),
    },
  ]);
  expect(await push("four")).toMatchObject(denied("A reviewer changed this call"));
  expect(await actions("running")).toMatchObject([{ id }]);
});

test("a hook that its host has given up on spends no approval", async () => {
  const { cwd, client, developer, actions } = await codingProject();
  const host = new AbortController();
  const get = async (id) => {
    host.abort();
    return developer.approve(id, { revision: 1 });
  };
  const hook = hookOver({ ...client, get }, { wait: "1m" });
  const reply = await hook(before(cwd, "a", "Bash", { command: "git push" }), host.signal);
  expect(reply).toMatchObject(denied(""));
  const again = before(cwd, "b", "Bash", { command: "git push" });
  expect(await hookOver(client)(again, host.signal)).toMatchObject(denied(""));
  expect(await actions()).toMatchObject([{ state: "approved" }]);
});

test("a gate that never answers is denied before the host's time-out", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const silent = { tools: () => new Promise(() => {}) };
  const replied = vi.fn();
  hookOver(silent, {})(before("/", "a", "Bash", { command: "ls" })).then(replied);
  await vi.advanceTimersByTimeAsync(gateHooks(silent).PreToolUse[0].timeout * 1000 - 1000);
  expect(replied.mock.calls).toMatchObject([[denied("did not answer")]]);
});

test.each([
  [null, "not a JSON object"],
  [{ hook_event_name: "Stop" }, "hook_event_name"],
  [before("/", "", "Bash", {}), "no tool_use_id"],
  [before("/", "a", "Bash", "ls"), "tool_input"],
  [before("/", "a", "Bash", { command: ["ls"] }), "command"],
  [before("/", "a", "Write", { file_path: "a", content: "x".repeat(5 << 20) }), "4 MiB"],
])("a malformed call is denied, and not thrown (%#)", async (event, why) => {
  const { client } = await codingProject();
  expect(await hookOver(client)(event)).toMatchObject(denied(why));
});

test("an agent that would inherit a reviewer's token gets no hooks", () => {
  vi.stubEnv("ASKFIRST_TOKEN", "aft_x");
  expect(() => gateHooks({})).toThrow("ASKFIRST_TOKEN is set");
});

test("a key that cannot claim, and a frozen session, run nothing", async () => {
  const { cwd, gate, client } = await codingProject();
  const list = before(cwd, "a", "Bash", { command: "ls" });
  const proposer = (await served(gate, ["agent"])).client;
  expect(await hookOver(proposer)(list)).toMatchObject(denied("executor role"));
  await gate.admin().freeze({ run: "session-1" });
  expect(await hookOver(client)(list)).toMatchObject(denied("Blocked"));
});

test("an interrupted command is unknown, and a report that is lost says so", async () => {
  const { cwd, gate, actions } = await codingProject();
  const { client, server } = await served(gate);
  const hook = hookOver(client);
  const [one, two] = ["a", "b"].map((id) => before(cwd, id, "Bash", { command: `mkdir ${id}` }));
  await hook(one);
  await hook(two);
  await hook({ ...one, hook_event_name: "PostToolUseFailure", error: "Interrupted" });
  await server.close();
  const reply = await hook({ ...two, hook_event_name: "PostToolUse" });
  expect(reply.systemMessage).toContain("could not record");
  await gate.advance("2h");
  expect(await actions()).toMatchObject([{ state: "unknown" }, { state: "unknown" }]);
});
