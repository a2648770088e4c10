import { AsyncLocalStorage } from "node:async_hooks";
import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import type { BaseCheckpointSaver } from "@langchain/langgraph";
import { batonOf, leave } from "../conversation.ts";
import { running } from "../current-call.ts";
import { saysNotRun } from "../notice.ts";
import { type Heard, secondHand } from "../told.ts";
import { isRandomId } from "../turn.ts";
import { callsOf, messagesIn } from "./history.ts";

/** Set while any tool runs, gated or not. */
export const inTool = new AsyncLocalStorage<true>();

/** The blocks in which a provider gives what its own tools found, or a summary. */
const FOREIGN_BLOCK =
  /tool_result|server_tool|search|mcp_|code_?(?:execution|interpreter)|compaction/i;

/** What the model has read, up to the message that made a call. */
export async function heardIn(
  messages: readonly BaseMessage[],
  { configurable = {} }: RunnableConfig,
): Promise<Heard[]> {
  const history = stepsOf(messages);
  if (inTool.getStore() || running.getStore()) return secondHand(history);
  if (!String(configurable.checkpoint_ns).includes("|")) return history;

  // Any node may have written a subgraph's input, so only what the outermost graph has is the user's.
  const saver: BaseCheckpointSaver | undefined = configurable.__pregel_checkpointer;
  const root = { configurable: { thread_id: configurable.thread_id, checkpoint_ns: "" } };
  const outer = stepsOf(messagesIn((await saver?.get(root))?.channel_values));
  const said = new Set(outer.flatMap((step) => ("said" in step ? step.said : [])));
  const inner = history.flatMap((step) => {
    if ("read" in step) return [step];
    return said.has(step.said) ? [] : [{ read: undefined }];
  });
  return [...outer, ...inner];
}

function stepsOf(messages: readonly BaseMessage[]): Heard[] {
  const tools = new Map<string | undefined, string>();
  return messages.flatMap((message): Heard[] => {
    for (const { id, name } of callsOf(message)) tools.set(id, name);
    if (ToolMessage.isInstance(message)) {
      const tool = tools.get(message.tool_call_id) ?? message.name;
      return saysNotRun(tool, message.content) ? [] : [{ read: tool }];
    }
    const { type, name, content, additional_kwargs: more } = message;
    const isForeign =
      more?.lc_source !== undefined ||
      more?.tool_outputs !== undefined ||
      (Array.isArray(content) && content.some((block) => FOREIGN_BLOCK.test(block.type)));
    // Graphs of several agents pass one's answer to the next as a human message with its name.
    if (isForeign || type === "function" || (type === "human" && name))
      return [{ read: undefined }];
    return type === "human" ? [{ said: textOf(message) }] : [];
  });
}

function textOf({ content }: BaseMessage): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

/** For a graph with no thread. `messages` end with the one that made the call. */
export function conversationOf(messages: readonly BaseMessage[]): string | undefined {
  const turn = messages.at(-1);
  if (!turn) return undefined;
  const markOf = ({ id = "" }: BaseMessage) => (isRandomId(id) ? id : `${messages[0]?.id} ${id}`);
  const baton = batonOf(turn, () => messages.slice(0, -1).map(markOf));
  if (isRandomId(markOf(turn))) leave(baton, markOf(turn));
  return baton.conversation;
}
