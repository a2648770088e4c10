/** opencode has no command hooks, so this plugin hands its events to one. A throw stops a call. */
export function opencodePlugin(command: string, timeout: number): string {
  return `// Written by "askfirst hook install --for opencode", which replaces any change.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

const hook = ${JSON.stringify({ command, timeout })};

async function run(event) {
  const child = spawn("/bin/sh", ["-c", hook.command]);
  const signal = AbortSignal.timeout(hook.timeout * 1000);
  signal.addEventListener("abort", () => child.kill("SIGKILL"));
  child.stdin.on("error", () => {}).end(JSON.stringify(event));
  const ends = [text(child.stdout), text(child.stderr), once(child, "exit", { signal })];
  const [answer, problem, [code]] = await Promise.all(ends);
  if (code !== 0) throw new Error(problem || "askfirst: The hook failed, so nothing ran.");
  return JSON.parse(answer);
}

export const Askfirst = async ({ client, directory }) => {
  // A subagent's calls belong to the conversation that started it.
  async function rootOf(id) {
    const parent = (await client.session.get({ path: { id } })).data.parentID;
    return parent ? rootOf(parent) : id;
  }
  async function send(event, id, fields) {
    const sessionID = await rootOf(id);
    return run({ event, sessionID, isSubagent: sessionID !== id, cwd: directory, ...fields });
  }
  // What only informs the gate must not stop the conversation.
  const tell = (...message) => send(...message).catch(() => {});

  return {
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const answer = await send("tool.execute.before", sessionID, { tool, callID, args });
      if (answer.decision !== "allow") throw new Error(answer.reason);
      Object.assign(args, answer.args);
    },
    async "tool.execute.after"({ sessionID, callID }, result) {
      const ending = { callID, output: result?.output ?? result, exit: result?.metadata?.exit };
      await tell("tool.execute.after", sessionID, ending);
    },
    async "chat.message"({ sessionID }, { parts }) {
      const texts = parts.map(({ type, text, synthetic }) => ({ type, text, synthetic }));
      await tell("chat.message", sessionID, { parts: texts });
    },
    // No hook follows a call that fails.
    async event({ event }) {
      const { type, state, sessionID, callID } = event.properties?.part ?? {};
      if (type !== "tool" || state.status !== "error") return;
      await tell("tool.execute.after", sessionID, { callID, error: state.error });
    },
  };
};
`;
}

/** What a plugin was written with, if it is ours. */
export function hookInPlugin(source: string): { command: string; timeout: number } | undefined {
  const [, written] = /^const hook = (\{"command":.*\});\s*$/m.exec(source) ?? [];
  return written ? JSON.parse(written) : undefined;
}
