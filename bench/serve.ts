import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export interface Store {
  /** The policy file. */
  policy: string;
  data: string;
  database?: string | undefined;
}

export const DIST = fileURLToPath(new URL("../dist", import.meta.url));
export const MAIN = `${DIST}/cli/main.js`;

const children = new Set<ChildProcess>();
process.once("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** A Node process that does not outlive this one, and takes no askfirst setting from it. */
export function startNode(args: readonly string[]): ChildProcess {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("ASKFIRST_")),
  );
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  children.add(child);
  return child.once("exit", () => children.delete(child));
}

export async function kill(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}

/** The first address that the process prints, or undefined if it ends first. */
export async function addressOf(child: ChildProcess): Promise<string | undefined> {
  for await (const line of child.stdout ? createInterface(child.stdout) : []) {
    const url = /http:\/\/\S+/.exec(line)?.[0];
    if (url) return url;
  }
  return undefined;
}

export function serveArgs({ policy, data, database }: Store, port = 0): string[] {
  const store = ["--policy", policy, "--data", data, ...(database ? ["--database", database] : [])];
  return ["serve", "--port", String(port), ...store];
}

export async function serve(store: Store): Promise<{ url: string; child: ChildProcess }> {
  const child = startNode([MAIN, ...serveArgs(store)]);
  const url = await addressOf(child);
  if (!url) throw new Error("The server did not start.");
  return { url, child };
}
