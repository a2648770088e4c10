// Counts the asks that standing approvals leave: node --import tsx bench/standing.ts CALLS
// Each recorded call goes through the coding hook and a real gate. None of them is run.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gateHooks } from "../src/adapters/claude-agent.ts";
import { codingPolicy } from "../src/adapters/coding/starter-policy.ts";
import { testGate } from "../src/testing/index.ts";

async function replay(calls: string, cwd: string, takes: "run" | "agent" | undefined) {
  const gate = await testGate({ policy: join(cwd, "askfirst.yaml") });
  const developer = await gate.person("developer@example.com", ["developer"]);
  const hooks = gateHooks(gate.agent("claude"), { wait: 0 });
  const [before, after] = [hooks.PreToolUse, hooks.PostToolUse].map((each) => each?.[0]?.hooks[0]);
  const options = { signal: new AbortController().signal };
  const counts = { calls: 0, asks: 0, offers: 0, covered: 0 };
  for (const line of calls.trimEnd().split("\n")) {
    const { run, tool, args } = JSON.parse(line.replaceAll(/(?<![\w/])\/project\b/g, cwd));
    const call = { cwd, session_id: run, tool_name: tool, tool_input: args };
    const event = { ...call, transcript_path: "", tool_use_id: `call-${counts.calls++}` };
    const propose = () => before?.({ ...event, hook_event_name: "PreToolUse" }, undefined, options);
    await propose();
    const [action] = (await gate.admin().list({ limit: 1 })).items;
    if (action?.reason.code === "standing") counts.covered++;
    if (action?.state === "pending") {
      const { id, revision } = action;
      const { standing: offer } = await developer.preview(id, { vote: "approve", revision });
      const standing = offer && takes && { for: takes, until: offer.until, calls: offer.calls };
      await developer.approve(id, { revision, standing: standing ?? undefined });
      await propose();
      counts.asks++;
      if (offer) counts.offers++;
    }
    await after?.(
      { ...event, hook_event_name: "PostToolUse", tool_response: {} },
      undefined,
      options,
    );
  }
  await gate.close();
  return counts;
}

const [file] = process.argv.slice(2);
if (file === undefined) throw new Error("Name the file of calls. See docs/evaluation.md.");
const cwd = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-standing-")));
try {
  mkdirSync(join(cwd, ".git"));
  writeFileSync(join(cwd, "askfirst.yaml"), codingPolicy);
  for (const takes of [undefined, "run", "agent"] as const) {
    console.log(takes ?? "none", await replay(readFileSync(file, "utf8"), cwd, takes));
  }
} finally {
  rmSync(cwd, { recursive: true });
}
