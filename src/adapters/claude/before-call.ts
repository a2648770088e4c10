import { createHash, randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Action } from "../../actions/action.ts";
import type { Api } from "../../client/api.ts";
import { hasCode } from "../../client/retry.ts";
import { realPaths } from "../../files/real-path.ts";
import { snapshot } from "../../json/snapshot.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { resolvedHere } from "../real-paths.ts";
import type { Claims } from "./claims.ts";
import { commandParts } from "./command-parts.ts";
import type { BeforeCall } from "./event.ts";

export interface HookAnswer {
  /** Shown to the person at the terminal. */
  systemMessage?: string;
  hookSpecificOutput?: {
    hookEventName: "PreToolUse";
    permissionDecision: "allow" | "deny";
    permissionDecisionReason: string;
    updatedInput?: JsonObject;
    additionalContext?: string;
  };
}

export interface HookSetting {
  /** Called only when the gate is needed. */
  api(): Promise<Api>;
  claims: Claims;
  /** The hooks are callbacks, and not processes of their own. */
  inProcess: boolean;
  waitMs: number;
  user?: string | undefined;
  /** The folder whose `.claude` settings hold the hook, if it is not the call's own. */
  project?: string | undefined;
  protect: readonly string[];
  signal?: AbortSignal | undefined;
}

export function claimName(session: string, id: string): string {
  return createHash("sha256")
    .update(JSON.stringify([session, id]))
    .digest("hex");
}

export function deny(reason: string, systemMessage?: string): HookAnswer {
  const decision = { permissionDecision: "deny", permissionDecisionReason: reason } as const;
  return { systemMessage, hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } };
}

/** Decides and claims a call. Any answer but a denial means that the claim is committed. */
export async function beforeCall(event: BeforeCall, setting: HookSetting): Promise<HookAnswer> {
  const api = await setting.api();
  const { tool, session, cwd } = event;
  const call = callOf(event);
  const view = (await api.tools()).find(({ name }) => name === tool);
  const pathsOf = (args: Json) => resolvedHere(view, { args, facts: call.facts }, cwd);
  const name = claimName(session, event.id);
  const attempt = randomUUID();
  const proposal = {
    ...call,
    tool,
    run: session,
    user: setting.user,
    paths: pathsOf(call.args),
    protect: protectedPaths(setting, cwd),
    claim: attempt,
  };
  let action: Action & { grant?: string } = await api.propose(proposal, name);

  if (action.state === "pending" && setting.waitMs > 0) {
    action = await api.get(action.id, { wait: setting.waitMs / 1000, signal: setting.signal });
    if (action.state === "approved" && !setting.signal?.aborted) {
      const { id, args } = action;
      action = await api.claim(id, { attempt, paths: pathsOf(args) }).then(
        (claimed) => ({ ...claimed.action, grant: claimed.grant }),
        (error) => (hasCode(error, "wrong_state") ? api.get(id) : Promise.reject(error)),
      );
    }
  }
  if (action.grant === undefined) return refusal(action);

  const harmless = !Object.values(action.risk ?? {}).some(Boolean);
  setting.claims.set(name, { action: action.id, attempt, harmless });
  // The policy has no objection, which is not a permission: Claude Code's own rules still apply.
  if (action.quorum === 0) return {};
  // The reply to a claim holds the secrets, which the model must not be told.
  return approval(action, (await api.get(action.id)).args);
}

function callOf({ tool, input }: BeforeCall) {
  const args = snapshot(input);
  if (tool !== "Bash" || !isJsonObject(args)) return { args };
  // The description is the model's prose, and it words it anew when it sends the call again.
  const { description, ...rest } = args;
  const commands = typeof args.command === "string" ? commandParts(args.command) : undefined;
  const rationale = typeof description === "string" ? description : undefined;
  return { args: rest, rationale, facts: commands && { commands } };
}

function protectedPaths({ project, protect }: HookSetting, cwd: string): string[] {
  const folders = new Set([
    process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"),
    ...[project ?? cwd, cwd].map((folder) => join(folder, ".claude")),
  ]);
  const settings = [...folders].flatMap((folder) => [
    join(folder, "settings.json"),
    join(folder, "settings.local.json"),
  ]);
  return [...settings, ...protect].flatMap((path) => realPaths(path, process.cwd()));
}

function approval({ args, originalArgs, votes }: Action, masked: Json): HookAnswer {
  const shown = JSON.stringify(masked).replace(/^(.{2000}).+/s, "$1…");
  const edited = originalArgs !== undefined && {
    additionalContext: `A reviewer changed this call's arguments. Tell the user, and do not send the original call again. What runs: ${shown}`,
  };
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      permissionDecisionReason: `Approved by ${votes.map(({ by }) => by).join(", ")}.`,
      // Exactly what the person saw, whatever another hook made of the input.
      updatedInput: args as JsonObject,
      ...edited,
    },
  };
}

function refusal(action: Action): HookAnswer {
  const { id, state, mode, url, userMessage, message } = action;
  if (state !== "pending" || mode === "suggest") return deny(message);
  // Nothing else will run it, so here the model does have to send the call again.
  const where = url ?? `askfirst approve ${id}`;
  return deny(
    `Not run yet. ${userMessage} ${action.reason.message} Do not work around it. Tell the user, who can review it with: ${where}. Once it is approved, send exactly the same call again.`,
    `${userMessage} Review it with: ${where}`,
  );
}
