import type { HookCallback, HookCallbackMatcher } from "@anthropic-ai/claude-agent-sdk";
import type { Client } from "../client/client.ts";
import { waitMs } from "../client/wait.ts";
import { badInput } from "../fault.ts";
import { answering } from "./coding/answers.ts";
import { DEFAULT_WAIT, hostTimeout } from "./coding/deadline.ts";
import { type eventNames, readEvent } from "./coding/event.ts";
import { answer, denyFor } from "./coding/hook.ts";
import type { Claim } from "./coding/memory.ts";

export interface ClaudeAgentOptions {
  /** How long a call waits for a decision before it is denied as pending. Default `45s`. */
  wait?: number | string | undefined;
  /** The person whom the agent acts for. */
  user?: string | undefined;
  /** More files and folders that no path argument may reach, besides Claude's settings. */
  protect?: readonly string[] | undefined;
}

export type GateHooks = Record<(typeof eventNames)[number], HookCallbackMatcher[]>;

/**
 * Hooks that put every tool call behind the gate and report how it ended. `canUseTool` would not
 * do: it is skipped for calls that are already permitted.
 *
 * @example query({ prompt, options: { hooks: gateHooks(agent) } });
 */
export function gateHooks(client: Client, options: ClaudeAgentOptions = {}): GateHooks {
  if (process.env.ASKFIRST_TOKEN) {
    throw badInput(
      "ASKFIRST_TOKEN is set, so the agent's shell could approve its own calls. Unset it first.",
    );
  }
  const setting = {
    api: async () => client,
    claims: new Map<string, Claim>(),
    asks: new Map<string, string>(),
    inProcess: true,
    waitMs: waitMs(options.wait ?? DEFAULT_WAIT),
    user: options.user,
    protect: options.protect ?? [],
  };
  const hook: HookCallback = async (input, _id, { signal }) => {
    try {
      return await answer(readEvent(input), { ...setting, signal });
    } catch (error) {
      const inline = input?.hook_event_name === "PreSkillShellCommand";
      return answering(inline ? input.hook_event_name : "PreToolUse", denyFor(error));
    }
  };
  const gating = (): HookCallbackMatcher[] => [
    { hooks: [hook], timeout: hostTimeout(setting.waitMs), onFailure: "block" },
  ];
  return {
    PreToolUse: gating(),
    PreSkillShellCommand: gating(),
    UserPromptSubmit: [{ hooks: [hook] }],
    Interrupt: [{ hooks: [hook] }],
    PostToolUse: [{ hooks: [hook] }],
    PostToolUseFailure: [{ hooks: [hook] }],
    PostToolBatch: [{ hooks: [hook] }],
  };
}
