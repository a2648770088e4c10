#!/usr/bin/env node
import { agentNames } from "../adapters/coding/agents/names.ts";

// A reader such as `head` may leave early. The command still finishes, and keeps its exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    if (stream === process.stdout) process.stderr.write(`askfirst: ${error.message}\n`);
    process.exit(1);
  });
}

const args = process.argv.slice(2);
// The hook starts for every tool call, so it does without the argument parser.
const isHook = args[0] === "hook" && agentNames.some((name) => name === args[1]);
if (isHook && !args.some((arg) => /^(-h|--help)$/.test(arg))) {
  await (await import("./start/hook/start.ts")).startHook([`--for=${args[1]}`, ...args.slice(2)]);
} else {
  const [{ run }, v8] = await Promise.all([import("./program.ts"), import("node:v8")]);
  // On a machine with memory to spare, V8 lets the heap reach four times what is in use.
  v8.setFlagsFromString("--heap-growing-percent=50");
  await run(args);
}
