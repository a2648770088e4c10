import { z } from "zod";
import { requireAdmin } from "../../actions/access.ts";
import type { NewEntry } from "../../actions/draft.ts";
import { erase } from "../../actions/erase.ts";
import { check, identifier } from "../../actions/inputs.ts";
import { forgetRunIfAbout } from "../../actions/origins.ts";
import type { Actor } from "../../people/actor.ts";
import { normalName } from "../../people/person.ts";
import { eraseEntry, reclaimSpace } from "../../store/erasure.ts";
import { readRemembered } from "../../store/run-memory.ts";
import type { Core } from "../core.ts";
import type { Command } from "../writer.ts";
import { findRepeats, findTraces, type Traces } from "./find.ts";
import { eraseFreezeTraces, findFreezeTraces } from "./freezes.ts";
import { findNamedRuns } from "./runs.ts";
import { mentionTest } from "./subject.ts";

const ACTIONS_PER_COMMIT = 100;

const eraseInput = z.strictObject({
  subject: identifier.refine((text) => normalName(text) !== "", "must not be blank"),
  /** Also erase other subjects' actions whose text names this one. */
  mentions: z.boolean().optional(),
  /** Say what would be erased, and change nothing. */
  dryRun: z.boolean().optional(),
  /** False skips rewriting the database's files, in which the text may then linger. */
  vacuum: z.boolean().optional(),
});

export type EraseInput = z.input<typeof eraseInput>;

export interface Erasure {
  /** Ids of the actions that were erased. */
  actions: string[];
  /** Ids of others' actions that name the subject, and were left. */
  mentions: string[];
  /** Up to 20 other subjects, left as they were, that differ only in accents or punctuation. */
  similar: string[];
  /** They are in the directory, which keeps their address until they are removed from it. */
  inDirectory: boolean;
}

/** Removes what the store holds about one subject. If it is cut short, running it again finishes. */
export async function eraseSubject(core: Core, actor: Actor, given: EraseInput): Promise<Erasure> {
  requireAdmin(actor);
  const input = check(eraseInput, given);
  await core.records.tenants(actor.tenant);
  const traces = await findTraces(core, actor.tenant, input.subject);
  const chosen = new Set([...traces.own, ...(input.mentions ? traces.mentions : [])]);
  // Repeats go first: they are found by words that their source loses.
  const repeats = await findRepeats(core, actor.tenant, chosen);
  const actions = [...repeats, ...chosen];
  const mentioned = mentionTest(traces.subject.forms);
  const erasing = new Set(actions);
  const frozen = await findFreezeTraces(core, actor.tenant, erasing, mentioned);
  const inRuns = await findNamedRuns(core, actor.tenant, erasing, mentioned);
  const bySeq = new Map([...frozen.entries, ...inRuns].map((entry) => [entry.seq, entry]));
  frozen.entries = [...bySeq.values()];
  if (!input.dryRun) await eraseFreezeTraces(core, actor, frozen);
  // A call that only repeated a freeze's reason or a run's name does not name the subject any more.
  const isStale = !input.mentions && frozen.entries.some(({ action }) => action !== null);
  const left = isStale ? await findTraces(core, actor.tenant, input.subject) : traces;
  const mentions = input.mentions ? [] : [...left.mentions].filter((id) => !repeats.has(id));
  for (let from = 0; !input.dryRun && from < actions.length; from += ACTIONS_PER_COMMIT) {
    const page = actions.slice(from, from + ACTIONS_PER_COMMIT);
    await Promise.all(page.map((id) => core.write(eraseAction(actor, id))));
  }
  for (const run of input.dryRun ? [] : await readRemembered(core.database, actor.tenant)) {
    const { forms } = traces.subject;
    await core.write({
      actor,
      name: "erase",
      run: (context) => forgetRunIfAbout(context, run, forms),
    });
  }
  const rest = { ...eraseTheRest(actor, traces, actions.length), dryRun: input.dryRun ?? false };
  const inDirectory = await core.write(rest);
  if (!input.dryRun && input.vacuum !== false) await reclaimSpace(core.database);
  return { actions, mentions, similar: [...traces.similar], inDirectory };
}

function eraseAction(actor: Actor, id: string): Command<void> {
  return {
    actor,
    name: "erase",
    action: id,
    run(context) {
      const action = context.draft.action(id);
      if (action) erase(context, action, "request");
    },
  };
}

/** What belongs to no action: a former member's address, and the entries that name the subject. */
function eraseTheRest(
  actor: Actor,
  { subject, entries }: Traces,
  actions: number,
): Command<boolean> {
  return {
    actor,
    name: "erase",
    run(context) {
      const { draft } = context;
      const person = draft.personByEmail(subject.name);
      const inDirectory = person !== undefined && !person.removed;
      if (person?.removed) {
        const { id, tenant } = person;
        const note: NewEntry = { event: "person.erased", actor, details: { person: id } };
        draft.putPerson({ id, tenant, email: id, roles: [], removed: true }, note);
      }
      // Who gave a present member their roles is still needed.
      const erased = inDirectory ? [] : entries;
      for (const seq of erased) draft.execute(eraseEntry(actor.tenant, seq));
      const details = { subject: subject.mark, actions, entries: erased };
      draft.note({ event: "subject.erased", actor, details });
      return inDirectory;
    },
  };
}
