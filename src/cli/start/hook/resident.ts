// A program of its own, so that nothing can turn a hook into one that ends without an answer.
import { once } from "node:events";
import { renameSync, rmSync, statSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { HookGate } from "./gate.ts";
import { type HookOptions, readHookOptions } from "./options.ts";

const IDLE_MS = 10 * 60_000;

/**
 * Keeps the gate open, and answers hook events on a socket in the owner's private folder. It holds
 * no state of its own, so it can end at any time: when idle, or once its socket is gone or replaced.
 */
async function reside(options: HookOptions, name: string): Promise<void> {
  const gate = new HookGate(options);
  let usedAt = performance.now();
  const server = createServer((socket) => {
    usedAt = performance.now();
    serve(gate, socket);
  });
  process.umask(0o077);
  process.chdir(options.folder);
  // Renamed into place, which replaces a dead process's socket and settles a race between two.
  const fresh = `${name}.${process.pid}`;
  await once(server.listen(fresh), "listening");
  const { ino } = statSync(fresh);
  renameSync(fresh, name);

  const isCurrent = () => statSync(name, { throwIfNoEntry: false })?.ino === ino;
  while (isCurrent() && performance.now() - usedAt < IDLE_MS) await sleep(500);
  if (isCurrent()) rmSync(name);
  await once(server.close(), "close");
  await gate.close();
}

function serve(gate: HookGate, socket: Socket): void {
  // A hook that its agent has given up on must not go on to spend an approval.
  const gone = new AbortController();
  socket.on("close", () => gone.abort());
  const hangUp = () => socket.destroy();
  socket.on("error", hangUp);
  createInterface({ input: socket })
    .on("error", hangUp)
    .once("line", async (line) => {
      try {
        socket.end(`${await gate.answer(JSON.parse(line), gone.signal)}\n`);
      } catch {
        // The hook then reads the event itself, and says what is wrong with it.
        hangUp();
      }
    });
}

const [socketName = "", ...args] = process.argv.slice(2);
await reside(readHookOptions(args), socketName);
