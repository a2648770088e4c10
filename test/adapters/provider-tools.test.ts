import { createOpenAI } from "@ai-sdk/openai";
import * as v6 from "ai";
import * as v7 from "ai-7";
import { describe, expect, test, vi } from "vitest";
import { gateTools, isNotice, resume } from "../../src/adapters/ai-sdk.ts";
import { shopGate } from "./shop-gate.ts";

globalThis.AI_SDK_LOG_WARNINGS = false;

const exited = { stdout: "a.txt", stderr: "", outcome: { type: "exit", exitCode: 0 } };
const kinds = {
  shell: {
    make: "shell",
    call: { action: { commands: ["rm a.txt"] } },
    edit: { action: { commands: ["ls"] } },
    result: { output: [exited] },
  },
  local_shell: {
    make: "localShell",
    call: { action: { type: "exec", command: ["rm", "a.txt"] } },
    edit: { action: { type: "exec", command: ["ls"] } },
    result: { output: "a.txt" },
  },
  apply_patch: {
    make: "applyPatch",
    call: { operation: { type: "delete_file", path: "b.txt" } },
    edit: { callId: "call_1", operation: { type: "delete_file", path: "c.txt" } },
    result: { status: "completed", output: "a.txt" },
  },
};

describe.each([
  ["6", v6],
  ["7", v7],
])("AI SDK %s", (_, sdk) => {
  /** The real provider, over a `fetch` that calls the tool once and keeps what it is sent. */
  async function desk(name, decision) {
    const { make, call, result } = kinds[name];
    const rule = { class: "production", approvers: "finance", decision };
    const gate = await shopGate({ version: 1, tools: { [name]: rule } });
    const answers = [];
    const fetch = async (_url, { body }) => {
      const answer = JSON.parse(body).input.find(({ type }) => type === `${name}_call_output`);
      if (answer) answers.push(answer);
      const item = { type: `${name}_call`, id: "i_1", call_id: "call_1", status: "completed" };
      const usage = { input_tokens: 1, output_tokens: 1 };
      return Response.json({
        id: "r",
        created_at: 1,
        output: answer ? [] : [{ ...item, ...call }],
        usage,
      });
    };
    const openai = createOpenAI({ apiKey: "none", fetch });
    const execute = vi.fn(() => result);
    const tools = gateTools(gate.client, { [name]: openai.tools[make]({ execute }) });
    const settings = { model: openai.responses("gpt-5"), tools, stopWhen: sdk.stepCountIs(3) };
    const talk = (messages) => sdk.generateText({ ...settings, messages });
    return { ...gate, answers, execute, tools, talk };
  }
  const user = [{ role: "user", content: "Tidy up." }];

  test.each(Object.keys(kinds))("a refusal of %s reaches the model in its form", async (name) => {
    const { talk, answers, execute } = await desk(name, "block");
    const { steps } = await talk(user);
    expect(JSON.stringify(answers)).toContain("Blocked; nothing ran");
    expect(JSON.stringify(answers)).not.toMatch(/"completed"|"exit_code":0/);
    expect(isNotice(steps[0].toolResults[0].output)).toBe(true);
    expect(execute).not.toHaveBeenCalled();
  });

  test.each(Object.keys(kinds))(
    "so do a wait for %s, and an edit with its result",
    async (name) => {
      const { talk, tools, answers, actions, finance, gate } = await desk(name);
      const first = await talk(user);
      const saved = [...user, ...(first.responseMessages ?? first.response.messages)];
      await talk((await resume(tools, [...saved, { role: "user", content: "Any news?" }])).input);
      expect(JSON.stringify(answers.pop())).toContain("Not run yet");

      const [{ id }] = await actions();
      const { state, revision } = await finance.edit(id, { revision: 1, args: kinds[name].edit });
      const colleague = await gate.person("bo@shop.example", ["finance"]);
      if (state === "pending") await colleague.approve(id, { revision });
      await talk((await resume(tools, saved)).input);
      expect(JSON.stringify(answers)).toMatch(/a\.txt.*A reviewer changed the arguments/);
    },
  );
});
