// This starts for every tool call, so it imports next to nothing. Loading the gate costs many times
// what Node does, which is why the first call leaves a resident process behind for the others.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { GRACE_MS } from "../../../adapters/coding/deadline.ts";
import { copilotDenial, isFromAnotherAgent } from "../../../adapters/coding/other-agents.ts";
import { messageOf } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { type HookOptions, readHookOptions } from "./options.ts";

/** The gate refuses arguments over 4 MiB, but the events after a call also carry its output. */
const LARGEST_EVENT = 64 * 1024 * 1024;

/** The variables that the gate, its database driver and its connections read for themselves. */
const SETTINGS = /^((\w+_)?HOME|(CLAUDE|OPENCODE)_CONFIG(_DIR)?|PG\w+|NODE_\w+|\w+_PROXY)$/i;

/** Copilot shows nobody a hook's stderr, so it gets the cause as a denial. */
let hidesErrors = false;

/** Exit 2 is the only failure that stops a tool call, so every failure ends here. */
function refuse(error: unknown): never {
  const cause = `askfirst: ${escapeHidden(messageOf(error))}`;
  process.stderr.write(`${cause}\n`);
  if (hidesErrors) process.stdout.write(copilotDenial(cause));
  process.exit(2);
}

/** Answers the event on stdin, and ends the process. */
export async function startHook(args: string[]): Promise<void> {
  hidesErrors = args.includes("--for=copilot");
  process.on("uncaughtException", refuse);
  process.stdout.prependListener("error", refuse);
  try {
    const options = readHookOptions(args);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, refuse);
    const text = await readInput();
    if (options.host === "claude-code" && isFromAnotherAgent(text)) process.exit(0);
    if (process.env.ASKFIRST_TOKEN) {
      refuse(
        "ASKFIRST_TOKEN is set, so the agent could approve its own calls. Unset it, and start the agent again.",
      );
    }
    const late = () => refuse("The gate did not answer in time.");
    setTimeout(late, options.waitMs + 2 * GRACE_MS);
    const socket = options.resident ? socketName(options) : undefined;
    const reply = socket && isPrivate(options.folder) && (await askResident(options, socket, text));
    // A resident that died half way may have claimed the call. Asking again is then refused.
    const output = reply || (await answerHere(options, text));
    if (!reply && socket && isPrivate(options.folder)) await leaveResident(socket, args);
    process.stdout.write(`${output}\n`, (error) => (error ? refuse(error) : process.exit(0)));
  } catch (error) {
    refuse(error);
  }
}

async function readInput(): Promise<string> {
  if (process.stdin.isTTY) refuse('A coding agent runs this command. See "askfirst hook install".');
  const timer = setTimeout(refuse, GRACE_MS, "No hook event arrived on stdin.");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LARGEST_EVENT) refuse("The hook event is over 64 MiB, the limit.");
    chunks.push(chunk);
  }
  clearTimeout(timer);
  return Buffer.concat(chunks).toString();
}

/** Other settings, another store file or an upgraded program each get a resident of their own. */
function socketName(options: HookOptions): string {
  const environment = Object.entries(process.env).filter(([name]) => SETTINGS.test(name));
  const store = statSync(join(options.data, "askfirst.db"), { throwIfNoEntry: false });
  const program = [process.version, import.meta.url, statSync(new URL(import.meta.url)).ctimeMs];
  const identity = JSON.stringify([options, environment.sort(), store?.ino, program]);
  return `${createHash("sha256").update(identity).digest("hex").slice(0, 16)}.sock`;
}

/** Whoever can put a socket in the folder can answer for the gate. */
function isPrivate(folder: string): boolean {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats !== undefined && stats.uid === process.getuid?.() && (stats.mode & 0o022) === 0;
}

/** The resident's answer, or undefined if it gives none. */
async function askResident({ folder }: HookOptions, name: string, text: string) {
  const home = process.cwd();
  try {
    // A socket's path may be only about 100 bytes long, so it is named from inside its folder.
    process.chdir(folder);
    const socket = connect(name).setEncoding("utf8");
    socket.write(`${JSON.stringify(text)}\n`);
    let reply = "";
    for await (const chunk of socket) reply += chunk;
    return reply.endsWith("\n") ? reply.trimEnd() : undefined;
  } catch {
    return undefined;
  } finally {
    process.chdir(home);
  }
}

async function answerHere(options: HookOptions, text: string): Promise<string> {
  // No timer fires while this thread is stuck, and an agent that tires of waiting runs the call.
  const { Worker } = await import("node:worker_threads");
  const watchdog = `setTimeout(() => process.kill(process.pid, "SIGKILL"), ${options.waitMs + 2.5 * GRACE_MS})`;
  new Worker(watchdog, { eval: true, execArgv: [] }).unref();
  const { HookGate } = await import("./gate.ts");
  return new HookGate(options).answer(text);
}

async function leaveResident(socket: string, args: string[]): Promise<void> {
  const { spawn } = await import("node:child_process");
  const program = new URL(`resident${extname(import.meta.url)}`, import.meta.url);
  const words = [...process.execArgv, fileURLToPath(program), socket, ...args];
  // Without one, the next call is only slower.
  spawn(process.execPath, words, { detached: true, stdio: "ignore" }).on("error", () => {});
}
