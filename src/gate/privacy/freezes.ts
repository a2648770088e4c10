import type { Context } from "../../actions/context.ts";
import { eraseFreeze, eraseRepeatedWords } from "../../actions/erase.ts";
import { isOpen } from "../../actions/state.ts";
import type { Actor } from "../../people/actor.ts";
import { readAction } from "../../store/actions.ts";
import { readEntries, type StoredEntry } from "../../store/audit-log.ts";
import type { StoreDraft } from "../../store/draft.ts";
import { eraseEntry, eraseRun } from "../../store/erasure.ts";
import type { Core } from "../core.ts";

const ENTRIES_PER_COMMIT = 100;

export type Wiped = Pick<StoredEntry, "seq" | "action">;

/** Where an erasure reaches the name of a frozen run, or the reason for a freeze. */
export interface FreezeTraces {
  freezes: Set<string>;
  entries: Wiped[];
}

/**
 * A freeze loses its words if it names the subject, was placed by Stop on one of `erasing`, or is on
 * the run of one. Words whose source is gone go too, which finishes any earlier erasure.
 */
export async function findFreezeTraces(
  core: Core,
  tenant: string,
  erasing: ReadonlySet<string>,
  mentioned: (value: unknown) => boolean,
): Promise<FreezeTraces> {
  const { database } = core;
  const runs = new Set<string>();
  for (const id of erasing) {
    const run = (await readAction(database, tenant, id))?.run;
    if (run !== undefined) runs.add(run);
  }
  const traces: FreezeTraces = { freezes: new Set(), entries: [] };
  const spared = new Set<string>();
  const sparedReasons = new Set<string>();
  for await (const { seq, event, action, payload } of readEntries(database, tenant)) {
    if (payload === null || !(event.startsWith("freeze.") || payload.includes('"frozen"')))
      continue;
    const { freeze, run, reason } = JSON.parse(payload);
    const goesAnyway = action !== null && erasing.has(action);
    let goes = reason?.code === "frozen" && reason.text && !sparedReasons.has(reason.text);
    if (event === "freeze.lifted") goes = run !== undefined && !spared.has(freeze);
    if (event === "freeze.placed") {
      goes = goesAnyway || mentioned([run, reason]) || (action === null && runs.has(run));
      (goes ? traces.freezes : spared).add(freeze);
      if (!goes) sparedReasons.add(reason);
    }
    if (goes && !goesAnyway) traces.entries.push({ seq, action });
  }
  return traces;
}

export async function eraseFreezeTraces(core: Core, actor: Actor, traces: FreezeTraces) {
  const command = { actor, name: "erase" };
  await core.write({
    ...command,
    run(context) {
      for (const freeze of context.draft.freezes()) {
        const source =
          freeze.action === undefined ? undefined : context.draft.action(freeze.action);
        const isOrphan = source?.erasedAt !== undefined;
        if (isOrphan || traces.freezes.has(freeze.id)) eraseFreeze(context, freeze);
      }
    },
  });
  for (let from = 0; from < traces.entries.length; from += ENTRIES_PER_COMMIT) {
    const page = traces.entries.slice(from, from + ENTRIES_PER_COMMIT);
    await core.write({ ...command, run: (context) => wipeEntries(context, page) });
  }
}

/** An entry of an action that stays is wiped only for words that its row repeats too. */
export function wipeEntries(context: Context & { draft: StoreDraft }, entries: readonly Wiped[]) {
  const { draft, actor } = context;
  for (const { seq, action: id } of entries) {
    const action = id === null ? undefined : draft.action(id);
    if (action) {
      eraseRepeatedWords(context, action);
      if (!isOpen(action.state)) draft.execute(eraseRun(action.id));
    }
    draft.execute(eraseEntry(actor.tenant, seq));
  }
  const details = { entries: entries.map(({ seq }) => seq) };
  draft.note({ event: "subject.erased", actor, details });
}
