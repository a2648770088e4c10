import { requireAdmin } from "../actions/access.ts";
import { rewrites } from "../analysis/diff/written.ts";
import { AskfirstError, badInput } from "../fault.ts";
import { wordEdit } from "../messages/change-sections.ts";
import { readerFor } from "../messages/reader.ts";
import { isoTime } from "../messages/view.ts";
import type { PolicyOutcome, PolicyVersion } from "../operations/policies.ts";
import { pacer } from "../pace.ts";
import { type Actor, DEFAULT_TENANT, seesTenant } from "../people/actor.ts";
import { compilePolicy } from "../policy/compile/compile.ts";
import type { Policy } from "../policy/policy.ts";
import { excerptFor, isShared } from "../policy/tenant-view.ts";
import { readPerson } from "../store/directory.ts";
import { policiesStarting, readActivations } from "../store/policies.ts";
import type { Call, Handlers } from "./call.ts";
import {
  administersPolicy,
  changePolicy,
  requirePolicyAdmin,
  short,
} from "./changes/change-policy.ts";
import type { Core } from "./core.ts";

async function findPolicy({ database, policies }: Core, start: string): Promise<Policy> {
  const [hash, ...others] = await policiesStarting(database, start);
  if (hash === undefined) {
    const message = `No policy starts with ${start}. "askfirst policy history" lists them.`;
    throw new AskfirstError("not_found", message);
  }
  if (others.length > 0) {
    throw badInput(
      `Several policies start with ${start}: ${[hash, ...others].map(short).join(", ")}.`,
    );
  }
  return policies.read(hash);
}

const mayReadWhole = (actor: Actor, policy: Policy) =>
  administersPolicy(actor) || !isShared(policy, actor.tenant);

export function asSeenBy(actor: Actor, policy: Policy): Policy {
  return mayReadWhole(actor, policy) ? policy : compilePolicy(excerptFor(policy, actor.tenant));
}

/** For a policy with no file here. The active one's files stay protected, and count as older. */
async function bring(
  call: Call,
  how: "apply" | "rollback",
  why: string | undefined,
  find: () => Promise<{ policy: Policy; replaces?: string | undefined }>,
): Promise<PolicyOutcome> {
  const { core, actor } = call;
  const { policy, replaces } = await Promise.resolve(actor)
    .then(requirePolicyAdmin)
    .then(find)
    .catch((error: unknown) => call.refuse(error, undefined));
  const { hash } = policy;
  const pending = await changePolicy(core, actor, policy, {
    ...{ how, why, replaces },
    settingAfter(draft) {
      const { hash: active, files = [], source } = draft.setting("policy") ?? {};
      if (active === hash) return undefined;
      return {
        hash,
        files,
        source: source && { ...source, text: undefined },
        edits: [short(hash)],
      };
    },
  });
  return { hash, active: !pending, pending: pending && (await call.view(pending)) };
}

type Activation = Awaited<ReturnType<typeof readActivations>>[number];

/** Undefined for an entry that only noted another copy of the active policy's file. */
async function versionOf(
  { core, actor }: Call,
  row: Activation,
): Promise<PolicyVersion | undefined> {
  const { policy: hash, previous, by } = JSON.parse(row.payload ?? "{}");
  if (hash === previous) return undefined;
  const asSeen = async (wanted: string) => asSeenBy(actor, await core.policies.read(wanted));
  const [before, after] = [previous && (await asSeen(previous)), await asSeen(hash)];
  const { looserIn } = await import("./changes/weigh.ts");
  const diff = before ? rewrites(before, after) : [];
  const { locale } = readerFor(actor, after);
  // The people and their words are the default tenant's.
  const isOurs = actor.tenant === DEFAULT_TENANT;
  const told = !isOurs ? {} : row.told ? JSON.parse(row.attribution ?? "{}") : { by };
  const person = told.runBy && (await readPerson(core.database, told.runBy));
  return {
    ...{ hash, previous, at: isoTime(row.at), by: person?.email ?? told.by, reason: told.why },
    rollback: told.how === "rollback",
    action: told.action,
    approvedBy: told.approvedBy ?? [],
    override: told.override,
    looser: before ? await looserIn(before, after, locale) : [],
    diff,
    changes: diff.map((edit) => wordEdit(edit, locale)),
  };
}

export const policyHandlers = {
  async getPolicy(call) {
    const { core, actor } = call;
    const { hash: wanted } = call.input();
    if (!seesTenant(actor)) requireAdmin(actor);
    const current = await core.policy();
    const policy = wanted === undefined ? current : await findPolicy(core, wanted);
    const shown = { hash: policy.hash, active: policy.hash === current.hash };
    return mayReadWhole(actor, policy)
      ? { ...shown, document: structuredClone(policy.document) }
      : { ...shown, document: excerptFor(policy, actor.tenant), excerpt: true };
  },

  async putPolicy(call) {
    const { document, reason, replaces } = await call.attempt(async (_, input) => input);
    return bring(call, "apply", reason, async () => ({
      policy: compilePolicy(document, { fresh: true }),
      replaces: replaces && (await findPolicy(call.core, replaces)).hash,
    }));
  },

  async rollBackPolicy(call) {
    const { hash, reason } = await call.attempt(async (_, input) => input);
    return bring(call, "rollback", reason, async () => ({
      policy: await findPolicy(call.core, hash),
    }));
  },

  async policyHistory(call) {
    const { limit, cursor } = call.input();
    if (!seesTenant(call.actor)) requireAdmin(call.actor);
    const before = cursor === undefined ? Number.MAX_SAFE_INTEGER : Number.parseInt(cursor, 10);
    const rows = await readActivations(call.core.database, before, limit + 1);
    const items: PolicyVersion[] = [];
    const pause = pacer();
    for (const row of rows.slice(0, limit)) {
      await pause();
      const version = await versionOf(call, row);
      if (version) items.push(version);
    }
    return { items, next: rows.length > limit ? String(rows[limit - 1]?.seq) : null };
  },
} satisfies Partial<Handlers>;
