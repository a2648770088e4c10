import type { CodingAgent } from "./agent.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import type { AgentName } from "./names.ts";
import { opencode } from "./opencode.ts";

export const codingAgents: Record<AgentName, CodingAgent> = {
  "claude-code": claudeCode,
  codex,
  gemini,
  cursor,
  copilot,
  opencode,
};
