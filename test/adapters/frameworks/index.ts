import "../loopback-only.js";

globalThis.AI_SDK_LOG_WARNINGS = false;

const aiSdk = async (sdk) => (await import("./ai-sdk.ts")).aiSdk(await sdk);

/**
 * Each loads one function that starts a conversation, or resumes a `saved` one, with nothing kept
 * in memory between calls. It gives `{ saved, paused, pending, seen }`, where `seen` pairs each
 * call id with the result that the model was last shown.
 */
export const frameworks = {
  "AI SDK 6": () => aiSdk(import("ai")),
  "AI SDK 7": () => aiSdk(import("ai-7")),
  "OpenAI Agents": async () => (await import("./openai-agents.ts")).converse,
  LangChain: async () => (await import("./langchain.ts")).langchain,
  LangGraph: async () => (await import("./langchain.ts")).langgraph,
};
