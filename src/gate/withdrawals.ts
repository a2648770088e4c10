import type { Context } from "../actions/context.ts";
import { erase, eraseFreeze } from "../actions/erase.ts";
import { readWithdrawals, type Withdrawal, writeWithdrawal } from "../files/withdrawals.ts";
import { operator } from "../people/actor.ts";
import type { StoredEntry } from "../store/audit-log.ts";
import type { Queries } from "../store/database.ts";
import type { StoreDraft } from "../store/draft.ts";
import { readSetting } from "../store/settings.ts";
import type { Core } from "./core.ts";
import { type Wiped, wipeEntries } from "./privacy/freezes.ts";

const ENTRY = "SELECT seq, hash FROM audit WHERE tenant = ? AND seq = ?";
const SAME_ENTRY = "SELECT seq, action FROM audit WHERE tenant = ? AND seq = ? AND hash = ?";

type Entry = Withdrawal["head"];

/** What a restore did again, in one tenant. */
export interface Repeated {
  /** Actions that were erased. */
  erased: number;
  /** People who were removed, or lost a role. */
  people: number;
}

export function withdrawsSomething(draft: StoreDraft, entries: readonly StoredEntry[]): boolean {
  return draft.lostRoles.length > 0 || entries.some(({ event }) => event.endsWith(".erased"));
}

/** Keeps word of a commit's erasures and lost roles outside the store. */
export async function recordWithdrawal(
  { data, queries }: { data: string; queries: Queries },
  draft: StoreDraft,
  entries: readonly StoredEntry[],
): Promise<void> {
  const last = entries.at(-1);
  if (!last) return;
  const { tenant, at, seq, hash } = last;
  const erased: Withdrawal["erased"] = { actions: [], people: [], freezes: [], entries: [] };
  for (const { event, action, payload } of entries) {
    if (!event.endsWith(".erased")) continue;
    const said = JSON.parse(payload ?? "{}");
    // Retention finds its own again.
    if (event === "action.erased" && action && said.cause !== "retention") {
      erased.actions.push(action);
    }
    if (event === "person.erased") erased.people.push(said.person);
    if (event === "freeze.erased") erased.freezes.push(said.freeze);
    for (const wiped of event === "subject.erased" ? (said.entries ?? []) : []) {
      erased.entries.push(...(await queries.all<Entry>(ENTRY, [tenant, wiped])));
    }
  }
  const { lostRoles } = draft;
  if ([lostRoles, ...Object.values(erased)].every((list) => list.length === 0)) return;
  writeWithdrawal(data, { tenant, at, head: { seq, hash }, lostRoles, erased });
}

/** Does again, in a restored store, what the data folder has word of and the store lacks. */
export async function repeatWithdrawals(
  core: Core,
  data: string,
  tenant: string,
): Promise<Repeated> {
  const { database } = core;
  const isLogged = async ({ seq, hash }: Entry) =>
    (await database.all<Entry>(ENTRY, [tenant, seq]))[0]?.hash === hash;
  const lastRestore = (await readSetting(database, "restoredAt")) ?? 0;
  const write = <Result>(run: (context: Context & { draft: StoreDraft }) => Result) =>
    core.write({ actor: operator(tenant, "cli"), name: "restore", run });
  const [actions, people] = [new Set<string>(), new Set<string>()];
  // A person is erased only once removed, and both may fall in one millisecond.
  const inOrder = [...readWithdrawals(data)].sort((a, b) => a.at - b.at || a.head.seq - b.head.seq);
  for (const taken of inOrder) {
    if (taken.tenant !== tenant || (await isLogged(taken.head))) continue;
    // An earlier restore took those roles, and an admin may have given them back since.
    for (const lost of taken.at < lastRestore ? [] : taken.lostRoles) {
      if (await write((context) => takeRoles(context, lost))) people.add(lost.person);
    }
    const erasing = taken.erased.actions.map(async (id) => {
      if (await write((context) => eraseAgain(context, id))) actions.add(id);
    });
    await Promise.all(erasing);
    const wiped: Wiped[] = [];
    for (const { seq, hash } of taken.erased.entries) {
      wiped.push(...(await database.all<Wiped>(SAME_ENTRY, [tenant, seq, hash])));
    }
    await write((context) => eraseTheRestAgain(context, taken.erased, wiped));
  }
  return { erased: actions.size, people: people.size };
}

function takeRoles({ draft, actor }: Context, lost: Withdrawal["lostRoles"][number]): boolean {
  const person = draft.person(lost.person);
  if (!person || person.removed) return false;
  const roles = lost.removed ? [] : person.roles.filter((role) => !lost.roles.includes(role));
  if (!lost.removed && roles.length === person.roles.length) return false;
  const event = lost.removed ? "person.removed" : "person.changed";
  draft.putPerson(
    { ...person, roles, removed: lost.removed || undefined },
    { event, actor, details: { person: person.id, roles, command: "restore" } },
  );
  return true;
}

function eraseAgain(context: Context, id: string): boolean {
  const action = context.draft.action(id);
  if (action) erase(context, action, "request");
  return action !== undefined && action.erasedAt === undefined;
}

function eraseTheRestAgain(
  context: Context & { draft: StoreDraft },
  { people, freezes }: Withdrawal["erased"],
  entries: readonly Wiped[],
): void {
  const { draft, actor } = context;
  const { tenant } = actor;
  for (const id of people.filter((each) => draft.person(each)?.removed)) {
    draft.putPerson(
      { id, tenant, email: id, roles: [], removed: true },
      { event: "person.erased", actor, details: { person: id } },
    );
  }
  for (const freeze of draft.freezes()) {
    if (freezes.includes(freeze.id)) eraseFreeze(context, freeze);
  }
  if (entries.length > 0) wipeEntries(context, entries);
}
