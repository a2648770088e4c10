import { existsSync } from "node:fs";
import type { ActionRecord } from "../actions/record.ts";
import type { Actor } from "../people/actor.ts";
import type { Policy } from "../policy/policy.ts";
import { type PolicySource, readSetting, type Settings } from "../store/settings.ts";
import { changePolicy, short } from "./changes/change-policy.ts";
import type { Core } from "./core.ts";
import { isSameFile, type Site, sourceOf } from "./policy-source.ts";

type Active = Settings["policy"];

const WAS_ACTIVE = "SELECT hash FROM policies WHERE hash = ?";
const MOST_EDITS = 10;
const MOST_FILES = 32;

export interface ApplyOptions {
  /** Why, for the policy's history. */
  reason?: string | undefined;
  /** Why it must apply at once, although `administration` would have it wait. It is logged. */
  override?: string | undefined;
}

/** A policy that a process brings, and the path by which its file was named. */
export interface Brought {
  policy: Policy;
  named?: string | undefined;
  by: Actor;
  why?: string | undefined;
}

function siteOf({ settings: { data }, database }: Core): Site {
  return { data, holdsStore: database.dialect === "sqlite" };
}

/** Makes this the policy that every process on the store follows, or asks for that if it must. */
export async function activate(core: Core, brought: Brought): Promise<ActionRecord | undefined> {
  const { policy, named, by, why } = brought;
  const { hash, files } = policy;
  const source = sourceOf(policy, siteOf(core), named);
  const setting = { hash, files, source, edits: [short(hash)] };
  return changePolicy(core, by, policy, { why, how: "apply", settingAfter: () => setting });
}

/**
 * A start activates a store's first policy, and an edit of the active one's file. Otherwise it
 * returns a warning that says what the gate follows instead.
 */
export async function activateAtStart(
  core: Core,
  { policy, named, by }: Brought,
): Promise<string | undefined> {
  const { database, policies } = core;
  const site = siteOf(core);
  const start = { policy, site, source: sourceOf(policy, site, named) };
  policies.remember(policy);
  // A start that changes nothing writes nothing, so that short-lived processes stay quick.
  const wasActive = (await database.all(WAS_ACTIVE, [policy.hash])).length > 0;
  let outcome = outcomeOf(start, await readSetting(database, "policy"), wasActive);
  if (typeof outcome !== "object") return outcome;
  const asked = await changePolicy(core, by, policy, {
    how: "start",
    settingAfter(draft) {
      const known = draft.tx.peek(WAS_ACTIVE, [policy.hash]).length > 0;
      outcome = outcomeOf(start, draft.setting("policy"), known);
      return typeof outcome === "object" ? outcome : undefined;
    },
  });
  if (!asked) return typeof outcome === "string" ? outcome : undefined;
  const fate =
    asked.state === "rejected"
      ? `was rejected in ${asked.id}. To ask again, run "askfirst policy apply"`
      : `waits for approval as ${asked.id}`;
  const follows = describePolicy(await core.policy());
  return `The edited policy is looser, and ${fate}. The gate follows ${follows}.`;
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
