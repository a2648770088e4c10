import { AskfirstError } from "../fault.ts";
import { keyHas } from "../people/actor.ts";
import type { Call, Origins } from "../policy/call.ts";
import { readCall } from "../policy/decide/read-call.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import type { Key } from "../policy/origins/keys.ts";
import { limits, newRun, RunMemory, type RunState } from "../policy/origins/memory.ts";
import { namedBy, notesOn, type OriginNote } from "../policy/origins/notes.ts";
import { toolAsCalled } from "../policy/patterns/definition.ts";
import type { Context } from "./context.ts";
import type { ProposeInput, ReportInput, TellInput } from "./inputs.ts";
import type { ActionRecord, StoredCall, StoredOrigins } from "./record.ts";

/** One row of what a run knows. The run is named by a keyed hash. */
export type RunPart = { run: string; name: string; epoch: string } & (
  | { hashes: string }
  /** Without `endsAt` the run was erased, and this only keeps it from starting clean. */
  | { state: RunState; endsAt?: number | undefined }
);

export const STATE = "state";

/** Putting off a run's end is not worth a write for each call. */
const TOUCH_EVERY_MS = 60_000;

type InRun = Pick<StoredCall, "agent" | "run" | "conversation">;
type Told = Pick<ProposeInput, "run" | "conversation" | "request" | "toolsSeen" | "follow">;

export function conversationOf(context: Context, { run = "", conversation }: Told) {
  return conversation && context.keyedHash("conversation", context.actor.name, run, conversation);
}

function idOf(context: Context, { agent, run, conversation }: InRun): string | undefined {
  return conversation ?? (run && context.keyedHash("run", agent, run));
}

function memoryOf(context: Context, run: string, epoch: string, state: RunState): RunMemory {
  const { draft } = context;
  const parts = {
    get(name: string) {
      const part = draft.runPart(run, name);
      return part?.epoch === epoch && "hashes" in part ? part.hashes : undefined;
    },
    set: (name: string, hashes: string) => draft.putRunPart({ run, name, epoch, hashes }),
  };
  return new RunMemory(state, parts, context.keyedHash("run key", run, epoch));
}

/**
 * Does the work on what the call's run knows, and keeps the changes. A run that the gate does not
 * follow costs one lookup, and is left alone unless `begin` is set.
 */
function inRun<Result>(
  context: Context,
  call: InRun,
  begin: boolean,
  work: (memory: RunMemory) => Result,
): Result | undefined {
  const run = idOf(context, call);
  if (run === undefined) return undefined;
  const { draft, now } = context;
  const stored = draft.runPart(run, STATE);
  const head = stored && "state" in stored ? stored : undefined;
  const live = (head?.endsAt ?? 0) > now ? head : undefined;
  if (!live && !begin) return undefined;

  let state = live?.state;
  if (!state) {
    // The model has still read whatever came back before the gate began to remember, or forgot.
    const name = call.conversation === undefined ? call.run : undefined;
    const started = name === undefined ? [] : draft.toolsStartedIn(call.agent, name);
    const tainted = head?.state.tainted ?? (started.length > limits.tools || undefined);
    const missed = head !== undefined || started.length > 0 || undefined;
    const earlier = [...new Set([...(head?.state.started ?? []), ...started])];
    const kept = { tainted, sawOutside: head?.state.sawOutside, lost: missed };
    state = { ...newRun, started: earlier.slice(0, limits.tools), ...kept };
  }
  const epoch = live?.epoch ?? String(draft.nextSeq);
  const memory = memoryOf(context, run, epoch, state);
  const result = work(memory);
  const endsAt = now + limits.idleMs;
  if (memory.state !== live?.state || endsAt - (live.endsAt ?? 0) >= TOUCH_EVERY_MS) {
    draft.putRunPart({ run, name: STATE, epoch, state: memory.state, endsAt });
  }
  return result;
}

/** What the user said counts only if attested. What the model has read can only tighten. */
export function hear(context: Context, call: InRun & { attested: boolean }, input: Told): void {
  const request = call.attested ? input.request : undefined;
  const begin = request !== undefined || input.follow === true || context.policy().usesOrigins;
  inRun(context, call, begin, (memory) => {
    if (request !== undefined) memory.hear([request].flat());
    memory.saw(input.toolsSeen ?? []);
  });
}

/** For a host that hears the user before there is any call to propose. */
export function tell(context: Context, input: TellInput): void {
  const { actor } = context;
  if (!keyHas(actor, "agent")) {
    throw new AskfirstError("forbidden", "Telling the gate needs a key with the agent role.");
  }
  const call = { agent: actor.name, run: input.run, conversation: conversationOf(context, input) };
  hear(context, { ...call, attested: keyHas(actor, "attest") }, input);
}

export function noteStart(context: Context, action: ActionRecord): void {
  inRun(context, action, false, (memory) => {
    // A tool that nobody has looked at counts as its pattern's stand-in, whose result is not trusted.
    const tool = toolAsCalled(context.policyByHash(action.policy), action);
    memory.start((tool?.written && tool.pattern) ?? action.tool);
  });
}

export function learnResult(context: Context, action: ActionRecord, report: ReportInput): void {
  const result = report.returned ?? report.result;
  if (report.returned === null) inRun(context, action, false, (memory) => memory.miss());
  else if (result !== undefined) {
    // The policy would have stopped an observed call, so its result vouches for nothing.
    const own = context.policyByHash(action.policy);
    const tool = action.decision === "observe" ? undefined : toolAsCalled(own, action);
    inRun(context, action, false, (memory) => memory.learn(action.tool, tool, result));
  }
}

/** Names a value among the `sources` of one action. */
export const originHash = (keyedHash: Context["keyedHash"], action: string, key: Key) =>
  keyedHash("origin", action, key).slice(0, 16);

const hashOf = ({ keyedHash }: Context, { id }: StoredCall, key: Key) =>
  originHash(keyedHash, id, key);

/**
 * Decides with what the run knows now, and gives what of that the decision used. Later decisions of
 * the same call use only this, so that a later read undoes no allow and a later result releases nothing.
 */
export function traced<Result>(
  context: Context,
  call: StoredCall,
  decide: (origins: Origins | undefined) => Result,
): { decided: Result; origins: StoredOrigins | undefined } {
  const policy = context.policy();
  const known = policy.usesOrigins
    ? inRun(context, call, false, (memory) => memory.originsUnder(policy))
    : undefined;
  if (!known) return { decided: decide(undefined), origins: undefined };
  const sources: StoredOrigins["sources"] = {};
  const { sourcesOf, ...run } = known;
  const decided = decide({
    ...run,
    sourcesOf: (key) => {
      const hash = hashOf(context, call, key);
      sources[hash] ??= sourcesOf(key);
      return sources[hash];
    },
  });
  return { decided, origins: { ...run, sources } };
}

export function recalled(context: Context, call: StoredCall): Origins | undefined {
  if (!call.origins) return undefined;
  const { sources, ...run } = call.origins;
  return { ...run, sourcesOf: (key) => sources[hashOf(context, call, key)] };
}

/** For the person who is asked. Undefined if the gate does not follow the run. */
export function originNotes(
  context: Context,
  action: ActionRecord,
  call: Call,
  before?: readonly OriginNote[],
): OriginNote[] | undefined {
  const policy = context.policy();
  return inRun(context, action, false, (memory) => {
    // The action is masked as its own policy says, and so are its notes.
    const own = context.policyByHash(action.policy);
    const tool = toolFor(own, action) ?? own.unlisted;
    const typed = tool && readCall(tool, call);
    if (!typed || "problem" in typed) return undefined;
    const notes = notesOn(namedBy(typed), memory, policy);
    if (!before) return notes;
    return notes.map(
      (note) =>
        before.find(({ value }) => value === note.value) ??
        (note.origin === "nowhere" || note.origin === "unknown"
          ? { ...note, origin: "edit" }
          : note),
    );
  });
}

/** Drops all that the run knew. From then on it is untrusted and private. */
export function forgetRun(context: Context, run: string): void {
  context.draft.dropRunParts(run);
  const state: RunState = { ...newRun, tainted: true };
  context.draft.putRunPart({ run, name: STATE, epoch: "", state });
  context.draft.note({ event: "run.forgotten", actor: context.actor, details: {} });
}

/** An erased action has no run, so nothing else would show what the run had read. */
export function forgetRunOf(context: Context, action: ActionRecord, onlyIfIdle: boolean): void {
  const run = idOf(context, action);
  if (run === undefined) return;
  const head = context.draft.runPart(run, STATE);
  const endsAt = head && "state" in head ? head.endsAt : undefined;
  if (head ? endsAt === undefined : !context.policy().usesOrigins) return;
  if (!onlyIfIdle || (endsAt ?? 0) <= context.now) forgetRun(context, run);
}

/** Forgets the run if it has been told, or has read, any of these names. */
export function forgetRunIfAbout(context: Context, run: string, names: readonly string[]): void {
  const head = context.draft.runPart(run, STATE);
  if (!head || !("state" in head)) return;
  if (memoryOf(context, run, head.epoch, head.state).mentions(names)) forgetRun(context, run);
}
