import { generateText, type LanguageModel, tool } from "ai";
import { z } from "zod";
import { gateTools, isNotice, resume } from "../../../src/adapters/ai-sdk.ts";
import type { Client } from "../../../src/client/index.ts";

declare const client: Client;
declare const model: LanguageModel;

const refund = tool({
  inputSchema: z.object({ amount: z.number() }),
  execute: async ({ amount }) => ({ paid: amount }),
});
const tools = gateTools(client, { refund });
const { input = [] } = await resume(tools, []);
for (const result of (await generateText({ model, tools, messages: input })).staticToolResults) {
  result.toolName satisfies "refund";
  result.input.amount satisfies number;
  // @ts-expect-error The input keeps its type.
  result.input.amount satisfies string;
  // @ts-expect-error The output may be a notice.
  result.output.paid;
  if (!isNotice(result.output)) result.output.paid satisfies number;
}
