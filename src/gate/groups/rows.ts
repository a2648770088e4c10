import { setImmediate as nextTurn } from "node:timers/promises";
import { canSee, noSuchAction } from "../../actions/access.ts";
import type { Action } from "../../actions/action.ts";
import type { Exclusion, GroupRow } from "../../actions/group-view.ts";
import type { GroupInput } from "../../actions/inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { obstacleTo, rolesOfVoters } from "../../actions/seats.ts";
import { originLine } from "../../messages/origins.ts";
import { readerFor } from "../../messages/reader.ts";
import { wordSignal } from "../../messages/signals.ts";
import { hidesPersonal, hidesSecrets } from "../../messages/view.ts";
import type { Locale } from "../../policy/locale.ts";
import { toolFor } from "../../policy/observe/tool-for.ts";
import { readAction } from "../../store/actions.ts";
import { words } from "../../words/index.ts";
import { frozenNow } from "../console/frozen.ts";
import { insiders, type Surroundings } from "../console/parts.ts";
import type { Viewer } from "../console/rows.ts";
import { signalsFor } from "../signals.ts";
import { cellsOf } from "./cells.ts";

export function exclusion(code: Exclusion["code"], locale: Locale, detail?: string): Exclusion {
  return { code, message: [words[locale].groups.exclusions[code], detail].join(" ").trim() };
}

/** What leaves an ask out that its record alone can tell. The vote asks again, under the lock. */
export function exclusionByState(action: ActionRecord, revision: number) {
  if (action.revision !== revision) return "changed";
  if (action.state !== "pending") return "settled";
  if (action.change) return "shortened";
  if (action.mode === "suggest") return "suggestion";
  if (action.routing?.passkey) return "passkey";
  return action.routing?.seats.length === 1 ? undefined : "quorum";
}

/** What all the rows of one request share. */
interface Table {
  locale: Locale;
  isInside: Surroundings["isInside"];
  isFrozen(record: ActionRecord): boolean;
}

/** One row for each item, in their order. It fails only if the actor can see none of them. */
export async function rowsOf(viewer: Viewer, items: GroupInput["items"]): Promise<GroupRow[]> {
  const { core, actor } = viewer;
  const policy = await core.policy();
  const { locale } = readerFor(actor, policy);
  const isInside = insiders(policy, viewer.people);
  const table = { locale, isInside, isFrozen: await frozenNow(viewer) };
  await core.sweep(actor.tenant);
  const rows: GroupRow[] = [];
  for (const { id, revision } of items) {
    const record = await readAction(core.database, actor.tenant, id);
    rows.push(
      record && canSee(actor, record)
        ? await rowOf(viewer, record, revision, table)
        : {
            id,
            revision,
            summary: id,
            cells: [],
            notes: [],
            leftOut: exclusion("not_found", locale),
          },
    );
    await nextTurn();
  }
  if (rows.every(({ leftOut }) => leftOut?.code === "not_found")) throw noSuchAction();
  return rows;
}

async function rowOf(
  { core, actor, people }: Viewer,
  record: ActionRecord,
  seen: number,
  { locale, isInside, isFrozen }: Table,
): Promise<GroupRow> {
  const action = await core.view(actor, record, "plain");
  const { id, revision, summary, amount, basis, origins = [] } = action;
  const tool = toolFor(await core.policies.read(record.policy), record);
  const signals = record.state === "pending" ? await signalsFor(core, record) : [];
  const around = { isInside, paths: record.paths };
  const { cells, shortened, warnings } = cellsOf(action, tool, around, locale);

  function leftOut(): Exclusion | null {
    const byState = exclusionByState(record, seen);
    if (byState === "settled") return exclusion(byState, locale, outcomeOf(action));
    const voters = rolesOfVoters(record, people);
    const barred = actor.kind === "person" && obstacleTo(actor, record, voters);
    // Opening it would not help, whatever else it has.
    if (barred && byState !== "changed") return exclusion("not_eligible", locale);
    if (byState) return exclusion(byState, locale);
    const origin = origins.find(({ flagged }) => flagged);
    if (origin) return exclusion("origin", locale, originLine({ ...origin, flagged: false }));
    const signal = signals.find(({ flagged }) => flagged);
    if (signal) return exclusion("signal", locale, wordSignal(signal, locale));
    const hidden = hidesPersonal(record, tool) || hidesSecrets(record, tool);
    if (hidden || action.erasedAt) return exclusion("hidden", locale);
    if (warnings[0]) return exclusion("signal", locale, warnings[0]);
    return shortened ? exclusion("shortened", locale) : null;
  }
  const notes = [
    ...(isFrozen(record) ? [words[locale].groups.frozen] : []),
    ...(basis.code === "score" ? [] : [basis.message]),
    ...(action.originalArgs === undefined ? [] : [words[locale].groups.edited]),
    ...signals.filter(({ flagged }) => !flagged).map((signal) => wordSignal(signal, locale)),
  ];
  return { id, revision, summary, amount, cells, notes, leftOut: leftOut() };
}

export function outcomeOf({ reason, basis }: Pick<Action, "reason" | "basis">): string | undefined {
  return reason.code === basis.code ? undefined : reason.message;
}
