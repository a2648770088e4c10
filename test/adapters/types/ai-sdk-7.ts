import { generateText, type LanguageModel, tool } from "ai";
import { z } from "zod";
import { gateTools } from "../../../src/adapters/ai-sdk.ts";
import type { Client } from "../../../src/client/index.ts";

declare const client: Client;
declare const model: LanguageModel;

const refund = tool({
  inputSchema: z.object({}),
  contextSchema: z.object({ shop: z.string() }),
  execute: async (_, { context }) => context.shop,
});
const tools = gateTools(client, { refund });
await generateText({ model, tools, prompt: "", toolsContext: { refund: { shop: "a" } } });
// @ts-expect-error The context keeps its type.
await generateText({ model, tools, prompt: "", toolsContext: { refund: { shop: 1 } } });
