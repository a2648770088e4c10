import type { Notice } from "../actions/notice.ts";
import { keyedHash } from "../gate/context.ts";
import type { Core } from "../gate/core.ts";
import { sha256 } from "../grants/digest.ts";
import { appealAlerts } from "./appeals.ts";
import { REFRESH, UNSTAFFED } from "./audience.ts";
import { BURST, gatheringUntil, isInBurst, startGathering } from "./burst.ts";
import type { Addressee } from "./courier.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
/** Messages about one agent that a recipient gets in a minute before the rest become a digest. */
const BEFORE_DIGEST = 5;

/** Replaces a notice with one for each addressee, once, whichever nodes try. */
export async function fanOut(
  core: Core,
  notice: Notice,
  addressees: readonly Addressee[],
): Promise<void> {
  const { tenant, channel, at } = notice;
  const action = await core.records.action(tenant, notice.action);
  const inBurst = action && addressees.length > 0 && (await isInBurst(core, notice, action));
  const now = core.now();
  const forgetAt = now + 2 * HOUR_MS;
  // By the time of the event, so that a backlog of ordinary traffic is not taken for a flood.
  const minute = Math.floor(at / MINUTE_MS);
  const memo = (...parts: readonly unknown[]) =>
    keyedHash(core.keyring, tenant, [channel, ...parts.map(String)]);

  await core.outbox.replace(notice, async (memos) => {
    const rows: Notice[] = [];
    for (const { recipient, event } of addressees) {
      const id = `${notice.id}${sha256(`${recipient} ${event}`).slice(0, 10).replace(/[-_]/g, "0")}`;
      const fresh = { due_at: now, lease: null, attempts: 0, error: null };
      const row: Notice = { ...notice, ...fresh, id, recipient, event };
      if (event === UNSTAFFED) {
        const seats = JSON.stringify(action?.routing?.seats);
        const warning = memo("unstaffed", recipient, seats, Math.floor(at / HOUR_MS));
        if ((await memos.count(warning, forgetAt)) > 1) continue;
      } else if (event !== REFRESH) {
        const burst = inBurst && memo("burst", recipient, action.agent, action.run, action.tool);
        // A burst is one message, and counts as one towards a flood.
        let due = burst ? await gatheringUntil(memos, burst, now) : undefined;
        // Appeals have a digest of their own.
        const source = appealAlerts.includes(event) ? "\tappeals" : action?.agent;
        const flood = (when: number) => memo("flood", recipient, source, when);
        if (due === undefined) {
          const count = await memos.count(flood(minute), forgetAt);
          const before = (await memos.read(flood(minute - 1))) ?? 0;
          if (Math.max(count, before) > BEFORE_DIGEST) {
            row.digest = flood(minute);
            row.due_at = Math.max(now, (minute + 1) * MINUTE_MS);
          } else if (burst) due = await startGathering(memos, burst, now);
        }
        if (due !== undefined) {
          row.digest = BURST + burst;
          row.due_at = due;
        }
      }
      rows.push(row);
    }
    return rows;
  });
}
