import { Agent, RunState, run, setTracingDisabled, tool } from "@openai/agents";
import {
  assistantMessage,
  functionCall,
  modelResponder,
  ScriptedModel,
} from "@openai/agents/testing";
import { gateTools, resume } from "../../../src/adapters/openai-agents.ts";
import { mapTools } from "./shop.ts";

setTracingDisabled(true);

export function scriptedModel(script, seen = []) {
  const step = modelResponder(({ request: { input } }) => {
    const results = [input].flat().filter(({ type }) => type === "function_call_result");
    seen.splice(0, seen.length, ...results.map((r) => [r.callId, r.output.text]));
    const calls = script.find(([{ id }]) => !seen.some(([answered]) => answered === id));
    const text = (args) => (typeof args === "string" ? args : JSON.stringify(args));
    return calls
      ? calls.map((call) => functionCall(call.tool, text(call.args), { callId: call.id }))
      : [assistantMessage("done")];
  });
  return new ScriptedModel(Array(script.length + 1).fill(step));
}

export async function converse({ client, script, effect, options, saved, forge, stream, ...more }) {
  const { wait, own: extra } = more;
  const own = mapTools(
    effect,
    (name, parameters, execute) => tool({ name, description: name, parameters, execute }),
    extra,
  );
  const seen = [];
  const tools = gateTools(client, own, { run: "chat-1", ...options });
  const agent = new Agent({ name: "Support", model: scriptedModel(script, seen), tools });
  let input = saved ? await RunState.fromString(agent, saved) : "Help.";
  let pending: unknown;
  if (forge) for (const item of input.getInterruptions()) input.approve(item);
  else if (saved) {
    ({ input, pending } = await resume(input, { wait }));
    if (!input) return { saved, pending, paused: true, seen };
  }
  const result = await run(agent, input, { stream });
  if (stream) await Promise.all([result.toStream().pipeTo(new WritableStream()), result.completed]);
  return { saved: result.state.toString(), pending, paused: result.interruptions.length > 0, seen };
}
