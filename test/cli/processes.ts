import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { besideBuild, buildPackage } from "../support/build.ts";

export const main = join(await buildPackage(), "dist/cli/main.js");
export const agentProgram = await besideBuild("test/cli/programs/agent.js");
export const executorProgram = await besideBuild("test/cli/programs/executor.js");

/** Node's arguments for a program whose clock is `env.SHIFT_MS` ahead. */
export function nodeArguments(program) {
  return ["--import", new URL("programs/shift-clock.js", import.meta.url).href, program];
}

export function startNode(program, args, env) {
  return start(process.execPath, [...nodeArguments(program), ...args], env);
}

/** Starts a process in the current folder. It does not outlive the test. */
export function start(command, args, env = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([code, signal]) => ({ ...output, code, signal }));
  const stop = (signal) => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => stop("SIGKILL"));

  let read = 0;
  /** Waits for more of stdout to match. */
  async function sees(pattern) {
    for (;;) {
      const match = pattern.exec(output.stdout.slice(read));
      if (match) {
        read += match.index + match[0].length;
        return match;
      }
      const early = await Promise.race([once(child.stdout, "data").then(() => undefined), ended]);
      if (early) throw new Error(`Ended before ${pattern}:\n${early.stdout}${early.stderr}`);
    }
  }
  return { ended, stop, sees, type: (text) => child.stdin.write(text) };
}

export async function serve(env, port = "0") {
  const server = startNode(main, ["serve", "--port", port], env);
  const [, url] = await server.sees(/listening on (\S+)\n/);
  return { ...server, url, port: new URL(url).port };
}
