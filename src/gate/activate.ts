import { existsSync } from "node:fs";
import type { Context } from "../actions/context.ts";
import { type Channel, DEFAULT_TENANT, operator } from "../people/actor.ts";
import type { Policy } from "../policy/policy.ts";
import type { StoreDraft } from "../store/draft.ts";
import { policiesTable } from "../store/policies.ts";
import { type PolicySource, readSetting, type Settings } from "../store/settings.ts";
import type { Core } from "./core.ts";
import { isSameFile, type Site, sourceOf } from "./policy-source.ts";
import { endUnpermitted } from "./standing.ts";

type Active = Settings["policy"];

const WAS_ACTIVE = "SELECT hash FROM policies WHERE hash = ?";
const MOST_EDITS = 10;
const MOST_FILES = 32;
/** File systems date by a coarser clock, so an edit made just after a moment may seem to precede it. */
const FILE_TIMES_LAG_MS = 20;

/** A policy that a process brings, and the path by which its file was named. */
export interface Brought {
  policy: Policy;
  named?: string | undefined;
  channel: Channel;
}

const short = (hash: string) => hash.slice(0, 12);

function siteOf({ settings: { data }, database }: Core): Site {
  return { data, holdsStore: database.dialect === "sqlite" };
}

function put({ draft, actor }: Context & { draft: StoreDraft }, policy: Policy, next: Active) {
  const { hash, document } = policy;
  const previous = draft.setting("policy")?.hash;
  // With the document in the log, an auditor needs nothing else to read a decision's rule.
  const details = { policy: hash, previous, document: previous === hash ? undefined : document };
  draft.putRow(policiesTable, { hash, document: JSON.stringify(document) });
  draft.putSetting("policy", next, { event: "policy.activated", actor, details });
}

/** Makes this the policy that every process on the store follows, from their next command on. */
export async function activate(core: Core, { policy, named, channel }: Brought): Promise<void> {
  const { hash, files } = policy;
  // A file that was last edited before this moment is older, whenever this one was written.
  const source = sourceOf(policy, siteOf(core), named);
  source.editedAt = Math.max(source.editedAt ?? 0, Date.now() - FILE_TIMES_LAG_MS);
  core.policies.remember(policy);
  await core.write({
    actor: operator(DEFAULT_TENANT, channel),
    name: "apply-policy",
    run: (context) => put(context, policy, { hash, files, source, edits: [short(hash)] }),
  });
  await endUnpermitted(core, channel);
}

/**
 * A start activates a store's first policy, and an edit of the active one's file. Otherwise it
 * returns a warning that says what the gate follows instead.
 */
export async function activateAtStart(
  core: Core,
  { policy, named, channel }: Brought,
): Promise<string | undefined> {
  const { database, policies } = core;
  const site = siteOf(core);
  const start = { policy, site, source: sourceOf(policy, site, named) };
  policies.remember(policy);
  // A start that changes nothing writes nothing, so that short-lived processes stay quick.
  const wasActive = (await database.all(WAS_ACTIVE, [policy.hash])).length > 0;
  const guess = outcomeOf(start, await readSetting(database, "policy"), wasActive);
  if (typeof guess !== "object") return guess;
  const warning = await core.write({
    actor: operator(DEFAULT_TENANT, channel),
    name: "apply-policy",
    run(context) {
      const { draft } = context;
      const known = draft.tx.peek(WAS_ACTIVE, [policy.hash]).length > 0;
      const outcome = outcomeOf(start, draft.setting("policy"), known);
      if (typeof outcome !== "object") return outcome;
      put(context, policy, outcome);
      return undefined;
    },
  });
  await endUnpermitted(core, channel);
  return warning;
}

interface Start {
  policy: Policy;
  source: PolicySource;
  site: Site;
}

/** The setting to write, or a warning, or nothing if all is as it should be. */
function outcomeOf(
  start: Start,
  active: Active | undefined,
  wasActive: boolean,
): Active | string | undefined {
  const { policy, source } = start;
  const { hash, files } = policy;
  if (!active) return { hash, files, source, edits: [short(hash)] };
  if (active.hash === hash) return withOurFiles(start, active);
  const why = whyNot(start, active, wasActive);
  if (why === undefined) {
    const edits = [...(active.edits ?? []), short(hash)].slice(-MOST_EDITS);
    return { hash, files, source, edits };
  }
  const [ours, how] = source.inCode
    ? ["The policy in this program", "call gate.applyPolicy()"]
    : [source.real, 'run "askfirst policy apply" with it'];
  return `${ours} was not activated, since ${why}. The gate follows ${describePolicy(active)}. To replace that, ${how}.`;
}

export function describePolicy({ hash, files: [file] }: Pick<Active, "hash" | "files">): string {
  return `policy ${short(hash)}, ${file === undefined ? "written in code" : `from ${file}`}`;
}

/** Every copy of the active policy is kept from the agents' reach. */
function withOurFiles({ policy, source, site }: Start, active: Active): Active | undefined {
  if (policy.files.every((file) => active.files.includes(file))) return undefined;
  const [first] = active.files;
  const isHere = (active.source?.host ?? source.host) === source.host;
  const isGone = isHere && first !== undefined && !existsSync(first);
  const hasMoved = isGone || isSameFile(active, source, site);
  const lists = hasMoved ? [policy.files, active.files] : [active.files, policy.files];
  const files = [...new Set(lists.flat())].slice(0, Math.max(MOST_FILES, policy.files.length));
  // The first file stands for the source where there is none, so it must not change in passing.
  if (!hasMoved && !active.source && first === undefined) return undefined;
  return { ...active, files, source: hasMoved ? source : active.source };
}

function whyNot(start: Start, active: Active, wasActive: boolean): string | undefined {
  const { policy, source: ours, site } = start;
  if (!isSameFile(active, ours, site)) return "the active policy came from elsewhere";
  const theirs = active.source;
  // The same words in another folder, where its relative paths lead elsewhere.
  if (ours.text !== undefined && ours.text === theirs?.text) return undefined;
  // A time that is yet to come was read from a wrong clock, and would bar every edit.
  const since = theirs?.editedAt ?? 0;
  if ((ours.editedAt ?? Infinity) < since && since <= Date.now()) {
    return "it is older than the active one";
  }
  if (!wasActive) return undefined;
  // An edit that is taken back happens in the very file, and a stale copy is somewhere else.
  const isTakenBack =
    active.edits?.includes(short(policy.hash)) &&
    ours.real === theirs?.real &&
    ours.host === theirs.host;
  return isTakenBack ? undefined : "a later policy has replaced it";
}
