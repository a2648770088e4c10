import { createRequire } from "node:module";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { ParseResult, ScanResult } from "libpg-query";

const LONGEST_SQL = 100_000;
/** Parsing takes milliseconds. This is for the thread's start on a busy machine. */
const ANSWER_WITHIN_MS = 10_000;

/** The parser loads asynchronously and a decision cannot wait, so it has a thread to wait for. */
const PROGRAM = `
  const { library, port, done } = require("node:worker_threads").workerData;
  port.on("message", async ([method, text]) => {
    const answer = async () => JSON.stringify(await require(library)[method](text));
    port.postMessage(await answer().catch(() => undefined));
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  });`;

function start() {
  const { port1: port, port2 } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const library = createRequire(import.meta.url).resolve("libpg-query");
  const workerData = { library, port: port2, done };
  const worker = new Worker(PROGRAM, {
    eval: true,
    execArgv: [],
    workerData,
    transferList: [port2],
  });
  worker.on("error", () => {}).unref();
  return { worker, port, done };
}

let thread: ReturnType<typeof start> | undefined;

function ask<Result>(method: "parse" | "scan", text: string): Result | undefined {
  if (text.length > LONGEST_SQL) return undefined;
  thread ??= start();
  const { worker, port, done } = thread;
  Atomics.store(done, 0, 0);
  port.postMessage([method, text]);
  if (Atomics.wait(done, 0, 0, ANSWER_WITHIN_MS) === "timed-out") {
    thread = undefined;
    void worker.terminate();
    return undefined;
  }
  const answer: string | undefined = receiveMessageOnPort(port)?.message;
  return answer === undefined ? undefined : JSON.parse(answer);
}

/** PostgreSQL's own reading of the text, or undefined if it has none. */
export const parseSql = (text: string) => ask<ParseResult>("parse", text);

export const scanSql = (text: string) => ask<ScanResult>("scan", text);
