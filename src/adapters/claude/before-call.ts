import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Action } from "../../actions/action.ts";
import { isHarmless } from "../../actions/harmless.ts";
import type { Api } from "../../client/api.ts";
import { hasCode } from "../../client/retry.ts";
import { realPaths } from "../../files/real-path.ts";
import { snapshot } from "../../json/snapshot.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { Notebook } from "../notebook.ts";
import { resolvedHere } from "../real-paths.ts";
import { commandParts } from "./command-parts.ts";
import type { BeforeCall } from "./event.ts";
import { type Claim, nameOf } from "./memory.ts";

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
  claims: Notebook<Claim>;
  /** The action of each call that was denied as pending. */
  asks: Notebook<string>;
  /** The hooks are callbacks, and not processes of their own. */
  inProcess: boolean;
  waitMs: number;
  user?: string | undefined;
  /** The folder whose `.claude` settings hold the hook, if it is not the call's own. */
  project?: string | undefined;
  protect: readonly string[];
  signal?: AbortSignal | undefined;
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
  const name = nameOf(session, event.id);
  const ask = nameOf(session, tool, call.args, cwd);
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
  const edited = await editedAsk(api, setting.asks.get(ask));
  setting.signal?.throwIfAborted();
  let action: Action & { grant?: string } = edited ?? (await api.propose(proposal, name));

  if (action.state === "pending" && setting.waitMs > 0) {
    action = await api.get(action.id, { wait: setting.waitMs / 1000, signal: setting.signal });
  }
  if (action.state === "approved" && !setting.signal?.aborted) {
    const { id, args } = action;
    action = await api.claim(id, { attempt, paths: pathsOf(args) }).then(
      (claimed) => ({ ...claimed.action, grant: claimed.grant }),
      (error) => (hasCode(error, "wrong_state") ? api.get(id) : Promise.reject(error)),
    );
  }
  if (isWaiting(action)) setting.asks.set(ask, action.id);
  else setting.asks.delete(ask);
  if (action.grant === undefined) return refusal(action);

  const harmless = isHarmless(action);
  setting.claims.set(name, { action: action.id, attempt, harmless });
  // The policy has no objection, which is not a permission: Claude Code's own rules still apply.
  if (action.quorum === 0) return {};
  // The reply to a claim holds the secrets, which the model must not be told.
  return approval(action, (await api.get(action.id)).args);
}

function isWaiting({ state }: Action): boolean {
  return state === "pending" || state === "approved";
}

/**
 * The model knows only the call that it sent, which the gate blocks once a reviewer has edited it.
 * So sending it again stands for the edited action, for as long as that has not started.
 */
async function editedAsk(api: Api, id: string | undefined): Promise<Action | undefined> {
  if (id === undefined) return undefined;
  const action = await api.get(id).catch((error) => {
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  });
  return action?.originalArgs !== undefined && isWaiting(action) ? action : undefined;
}

function callOf({ tool, input, cwd }: BeforeCall) {
  const args = snapshot(input);
  // The same words do another thing in another folder, so an approval names the folder.
  const facts: JsonObject = { cwd };
  if (tool !== "Bash" || !isJsonObject(args)) return { args, facts };
  // The description is the model's prose, and it words it anew when it sends the call again.
  const { description, ...rest } = args;
  const commands = typeof args.command === "string" ? commandParts(args.command) : undefined;
  const rationale = typeof description === "string" ? description : undefined;
  return { args: rest, rationale, facts: commands ? { ...facts, commands } : facts };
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
