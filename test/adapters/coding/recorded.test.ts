import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { codingAgents } from "../../../src/adapters/coding/agents/index.ts";
import { denies, hooked } from "./hooked.ts";
import { EDITED, editThePush, OUTCOMES, PROMPT } from "./session.ts";

function recording(agent, cwd) {
  const text = readFileSync(new URL(`recorded/${agent}.jsonl`, import.meta.url), "utf8");
  const lines = text.replaceAll("/recorded/project", cwd).replaceAll("/recorded", dirname(cwd));
  return lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const editIn = {
  codex: (answer) => answer.hookSpecificOutput.updatedInput,
  gemini: (answer) => answer.hookSpecificOutput.tool_input,
  copilot: (answer) => answer.modifiedArgs,
  opencode: (answer) => answer.args,
};

test.each(Object.keys(editIn))(
  "a session of the real %s is held on rm -rf, and not on git status",
  async (agent) => {
    const { cwd, gate, token, send, actions } = await hooked(agent);
    const [{ version }, ...events] = recording(agent, cwd);
    const stopped = [];
    for (const event of events) {
      const answer = await send(event);
      if (await editThePush(gate, token)) {
        expect(editIn[agent](await send(event))).toMatchObject({ command: EDITED });
      } else if (denies[agent](answer)) stopped.push(JSON.stringify(answer));
    }
    expect(stopped).toEqual([
      expect.stringContaining("Not run yet"),
      expect.stringContaining("Blocked"),
    ]);
    const all = await actions();
    expect(all.map(({ state }) => state)).toEqual(OUTCOMES);
    expect(all[1]).toMatchObject({ agent, tool: "Bash", args: { command: "rm -rf build" } });
    expect(codingAgents[agent].read(events[0]).said).toContain(PROMPT);
    expect(
      readFileSync(new URL("../../../docs/coding-agents.md", import.meta.url), "utf8"),
    ).toContain(version);
  },
);
