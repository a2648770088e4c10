import { randomUUID } from "node:crypto";
import type { Action } from "../../actions/action.ts";
import { isHarmless } from "../../actions/harmless.ts";
import { hasCode } from "../../client/retry.ts";
import { realPaths } from "../../files/real-path.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import type { ToolView } from "../../operations/tool-view.ts";
import { viewOf } from "../../operations/tool-view.ts";
import type { FileMap } from "../file-map.ts";
import { resolvedHere } from "../real-paths.ts";
import { approval, editNotTaken, type HookAnswer, prompting, refusal } from "./answers.ts";
import { callOf, commandsFact, searchOf } from "./call.ts";
import type { BeforeCall } from "./event.ts";
import { type Claim, claimNames, nameOf } from "./memory.ts";
import { isOutdated, noticeOf } from "./outdated.ts";
import { hooksOf, lacksEvents, settingsFiles } from "./settings.ts";

export interface HookSetting {
  /** Called only when the gate is needed. */
  api(): Promise<Api>;
  claims: FileMap<Claim>;
  /** The action of each call that was denied as pending. */
  asks: FileMap<string>;
  /** The hooks are callbacks, and not processes of their own. */
  inProcess: boolean;
  /** The gate is in this process. Any other is shown only the results that a policy vouches for. */
  isLocal?: boolean | undefined;
  /** Claude Code runs at a terminal, where a person can be shown its prompt. */
  atTerminal?: boolean | undefined;
  waitMs: number;
  user?: string | undefined;
  /** The folder whose `.claude` settings hold the hook, if it is not the call's own. */
  project?: string | undefined;
  protect: readonly string[];
  /** Set for any agent but Claude Code: the files that hold its settings and hooks. */
  ownFiles?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

/** In the other modes the prompt is skipped, refused or answered by a model. */
const PROMPTING_MODES = ["default", "acceptEdits", "plan"];

const OBSERVING =
  'askfirst is not enforcing all of its policy: observed calls go ahead unasked. See "askfirst policy check".';

/** Decides and claims a call. Any answer but a denial means that the claim is committed. */
export async function beforeCall(event: BeforeCall, setting: HookSetting): Promise<HookAnswer> {
  if (event.repeats && setting.asks.get(event.repeats) !== undefined) {
    setting.asks.delete(event.repeats);
    return {};
  }
  const api = await setting.api();
  const views = await api.tools();
  const view = viewOf(views, event.tool);
  const notice = noticeAtStart(event, views, setting);
  const reply = await decide(event, view, api, setting);
  if (!notice) return reply;
  return { ...reply, systemMessage: [reply.systemMessage, notice].filter(Boolean).join("\n") };
}

async function decide(
  event: BeforeCall,
  view: ToolView | undefined,
  api: Api,
  setting: HookSetting,
): Promise<HookAnswer> {
  const { tool, session, cwd } = event;
  const call = callOf(event);
  const pathsOf = (args: Json) =>
    resolvedHere(view, { args, facts: call.facts }, cwd, searchOf(tool, args));
  const paths = pathsOf(call.args);
  const settings = setting.ownFiles ?? settingsFiles(setting.project, cwd);
  const ask = nameOf(session, tool, call.args, cwd);
  const attempt = randomUUID();
  const key = event.idRecurs ? attempt : nameOf(session, event.id);
  const proposal = {
    ...call,
    tool,
    run: session,
    user: setting.user,
    facts: { ...call.facts, ...commandsFact(tool, call.args, paths) },
    paths,
    protect: [
      ...new Set(
        [...settings, ...setting.protect].flatMap((path) => realPaths(path, process.cwd())),
      ),
    ],
    claim: attempt,
    localPrompt: showsPrompt(event, settings, setting) || undefined,
  };
  const edited = await editedAsk(api, setting.asks.get(ask));
  setting.signal?.throwIfAborted();
  let action: Action & { grant?: string } = edited ?? (await api.propose(proposal, key));

  if (action.state === "pending" && setting.waitMs > 0) {
    action = await api.get(action.id, { wait: setting.waitMs / 1000, signal: setting.signal });
  }
  // An edit that the agent cannot be given can only stop the call.
  if (isWaiting(action) && !runAs(event, action)) {
    await api.cancel(action.id, { reason: "The agent cannot be given a change to this call." });
    setting.asks.delete(ask);
    return editNotTaken(action.args);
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
  const prompted =
    proposal.localPrompt && action.state === "running" && action.basis.code === "local_prompt";
  if (action.grant === undefined && !prompted) return refusal(action);

  const run = runAs(event, action);
  if (!run) {
    await api.report(action.id, { attempt, outcome: "failed" });
    return editNotTaken((await api.get(action.id)).args);
  }
  if (event.announces) setting.asks.set(event.announces, action.id);
  if (event.isLast) {
    // No event follows it. Counting it as run keeps its budget spent, and holds nothing.
    await api.report(action.id, { attempt, outcome: "succeeded" });
    return {};
  }
  const harmless = isHarmless(action);
  setting.claims.set(claimNames(setting.claims, session, run.id).next, {
    action: action.id,
    attempt,
    harmless,
    vouches: view?.vouches,
    session,
  });
  if (prompted) return prompting(action);
  // The policy has no objection, which is not a permission: the agent's own rules still apply.
  if (action.quorum === 0) return {};
  // The reply to a claim holds the secrets, which the model must not be told.
  return approval(action, (await api.get(action.id)).args, run.input);
}

/** The input to give the agent, and the id by which the next event will name the call. */
function runAs(
  event: BeforeCall,
  { args, originalArgs }: Action,
): { id: string; input?: JsonObject } | undefined {
  // Exactly what the person saw, whatever another hook made of the input.
  if (!event.edit) return { id: event.id, input: args as JsonObject };
  return originalArgs === undefined ? { id: event.id } : event.edit(args as JsonObject);
}

/** A hook on `PermissionRequest` may answer the prompt before anyone sees it. */
function showsPrompt(
  event: BeforeCall,
  settings: readonly string[],
  { atTerminal }: HookSetting,
): boolean {
  if (!atTerminal || event.name !== "PreToolUse") return false;
  if (!PROMPTING_MODES.includes(event.permissionMode ?? "")) return false;
  return hooksOf(settings)("PermissionRequest").length === 0;
}

/** At a session's first call, names what this install leaves open. */
function noticeAtStart(event: BeforeCall, views: readonly ToolView[], setting: HookSetting) {
  const started = nameOf(event.session);
  if (setting.asks.get(started) !== undefined) return undefined;
  setting.asks.set(started, "");
  const files = [...settingsFiles(setting.project, event.cwd), ...setting.protect];
  const settings = files.filter((file) => file.endsWith(".json"));
  const observing = views.some(({ treatment }) => treatment === "observed") && OBSERVING;
  const isClaudesCommand = !setting.inProcess && !setting.ownFiles;
  const outdated = noticeOf(isOutdated(views), isClaudesCommand && lacksEvents(settings));
  return [observing, outdated].filter(Boolean).join("\n");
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
