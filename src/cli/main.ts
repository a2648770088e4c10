#!/usr/bin/env node
import { run } from "./program.ts";

// A reader such as `head` may leave early. The command still finishes, and keeps its exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    if (stream === process.stdout) process.stderr.write(`askfirst: ${error.message}\n`);
    process.exit(1);
  });
}

await run(process.argv.slice(2));
