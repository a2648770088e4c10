import type { Action } from "../actions/action.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { Core } from "../gate/core.ts";
import type { Reader } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import { isAlert } from "./audience.ts";
import { outwardView } from "./brief.ts";
import { BURST } from "./burst.ts";
import type { Delivery } from "./courier.ts";

const MOST_LISTED = 15;

export interface Digest {
  title: string;
  /** Those that wait come first, the nearest deadline at the top. */
  listed: readonly { status: string; action: Action }[];
  unlisted: number;
}

/** Undefined if every action in it has been settled since. */
export async function digestOf(
  core: Core,
  delivery: Delivery,
  audience: { reader: Reader; personal: boolean; sees(record: ActionRecord): boolean },
): Promise<Digest | undefined> {
  const say = words[audience.reader.locale].channels;
  const items = new Map<string, { status: string; record: ActionRecord }>();
  for (const { tenant, action, event } of delivery) {
    const record = await core.records.action(tenant, action);
    if (!record || !isAlert(event, record) || !audience.sees(record)) continue;
    items.set(record.id, { status: say.alerts[event], record });
  }
  const deadline = ({ record }: { record: ActionRecord }) =>
    record.expiresAt ?? Number.MAX_SAFE_INTEGER;
  const sorted = [...items.values()].sort((a, b) => deadline(a) - deadline(b));
  if (!sorted[0]) return undefined;
  const listed = await Promise.all(
    sorted.slice(0, MOST_LISTED).map(async ({ status, record }) => {
      const { action } = await outwardView(core, record, audience.reader, audience.personal);
      return { status, action };
    }),
  );
  const { agent, tool } = sorted[0].record;
  const title = delivery[0].digest?.startsWith(BURST)
    ? say.burst(sorted.length, tool, agent)
    : say.digest(sorted.length, agent);
  return { title, listed, unlisted: sorted.length - listed.length };
}
