import type { Context } from "../actions/context.ts";
import { amended } from "../actions/copy.ts";
import type { ActionRecord } from "../actions/record.ts";
import { save } from "../actions/save.ts";
import { isOpen } from "../actions/state.ts";
import { isLive } from "../people/credential.ts";
import {
  type ClockReading,
  type ClockRecord,
  jumpSince,
  recordOf,
  recordOfJump,
} from "../store/clock.ts";
import type { Row } from "../store/database.ts";
import type { StoreDraft } from "../store/draft.ts";
import { credentialShape, holdShape, personShape } from "../store/shapes.ts";

type Batch = Context & { draft: StoreDraft };
type Unsettled = NonNullable<ClockRecord["unsettled"]>;

const ROWS_PER_BATCH = 100;
const BYTES_PER_BATCH = 8 * 1024 * 1024;

/** One kind of row that a jump concerns. */
interface Step {
  /** The next ids after `after`, each with the bytes that dating it anew will read. */
  page(batch: Batch, jump: Unsettled): readonly Row[];
  redate(batch: Batch, id: string, jump: Unsettled): void;
}

const deadlines: Step = {
  page: ({ draft, actor }, { after }) =>
    draft.tx.peek(
      `SELECT id, octet_length(body) AS bytes FROM actions
       WHERE tenant = ? AND due_at IS NOT NULL AND id || '' > ? ORDER BY id || '' LIMIT ${ROWS_PER_BATCH}`,
      [actor.tenant, after],
    ),
  redate(batch, id, jump) {
    const action = batch.draft.action(id);
    const changes = action && isOpen(action.state) && deadlinesAfter(action, jump, batch.now);
    if (changes) save(batch, amended(action, changes), { command: "clock" });
  },
};

function deadlinesAfter(
  action: ActionRecord,
  { by, measured }: Unsettled,
  now: number,
): Partial<ActionRecord> | undefined {
  const { expiresAt = now } = action;
  // The time may really have passed, as in a paused machine. The hold that follows starts now.
  if (by > 0) return expiresAt <= now && expiresAt > now - by ? { expiresAt: now } : undefined;
  if (!measured) return { expiresAt: Math.min(expiresAt, now) };
  const moved = (time: number | undefined) => (time === undefined ? undefined : time + by);
  return {
    expiresAt: expiresAt + by,
    remindAt: moved(action.remindAt),
    escalateAt: moved(action.escalateAt),
    askedAt: moved(action.askedAt),
    approvedAt: moved(action.approvedAt),
  };
}

const holds: Step = {
  page: ({ draft, actor, now }, { by, corrects, after }) =>
    by < 0 && !corrects
      ? []
      : draft.tx.peek(
          `SELECT id, (SELECT SUM(octet_length(body)) FROM holds AS own
             WHERE own.tenant = held.tenant AND own.id = held.id) AS bytes
           FROM (SELECT DISTINCT tenant, id FROM holds WHERE tenant = ? AND id > ? AND expires_at > ?
             ORDER BY id LIMIT ${ROWS_PER_BATCH}) AS held ORDER BY id`,
          [actor.tenant, after, now - by],
        ),
  redate({ draft, now }, id, { by }) {
    const stored = draft.collection(holdShape);
    for (const hold of stored.where("id", id)) {
      // The jump may only undo one back, for which nothing was taken off.
      const longest = now + (draft.action(hold.action)?.routing?.holdFor ?? Infinity);
      const expiresAt = Math.min(hold.expiresAt + by, Math.max(hold.expiresAt, longest));
      stored.put({ ...hold, expiresAt });
    }
  },
};

const credentials: Step = {
  page: ({ draft, actor }, { by, after }) =>
    by > 0
      ? []
      : draft.tx.peek(
          `SELECT id FROM credentials WHERE tenant = ? AND id > ? ORDER BY id LIMIT ${ROWS_PER_BATCH}`,
          [actor.tenant, after],
        ),
  redate({ draft, now }, id, { by, measured }) {
    const credential = draft.credential(id);
    // Whoever was vouched for got a credential at that very moment.
    const person = credential && credential.kind !== "key" && draft.person(credential.person);
    if (person && person.confirmedAt === credential.createdAt) {
      const confirmedAt = measured ? credential.createdAt + by : undefined;
      draft.collection(personShape).put({ ...person, confirmedAt });
    }
    if (credential?.expiresAt === undefined || !isLive(credential, now)) return;
    const expiresAt = measured ? credential.expiresAt + by : now;
    draft.collection(credentialShape).put({ ...credential, expiresAt });
  },
};

const steps: readonly Step[] = [deadlines, holds, credentials];

/**
 * Compares the clock with what the tenant remembers of it. After a jump, no deadline or credential
 * gains time and no hold loses any. That takes batches of its own: returns false if this is one.
 */
export function followClock(batch: Batch, reading: ClockReading): boolean {
  const { draft, actor } = batch;
  const record = draft.clock;
  if (record?.unsettled) {
    draft.putClock({ ...record, unsettled: settleSome(batch, record.unsettled) }, "always");
    return false;
  }
  const jump = jumpSince(record, reading);
  if (!record || !jump) {
    draft.putClock(recordOf(record, reading), "with entries");
    return true;
  }
  draft.note({ event: "clock.jumped", actor, details: { ms: jump.by, measured: jump.measured } });
  draft.putClock(recordOfJump(record, reading, jump), "always");
  return false;
}

function settleSome(batch: Batch, jump: Unsettled): Unsettled | undefined {
  const step = steps[jump.step];
  if (!step) return undefined;
  let room = BYTES_PER_BATCH;
  let after: string | undefined;
  for (const { id, bytes } of step.page(batch, jump)) {
    if (room <= 0) break;
    room -= Number(bytes ?? 0);
    after = String(id);
    step.redate(batch, after, jump);
  }
  return after === undefined ? { ...jump, step: jump.step + 1, after: "" } : { ...jump, after };
}
