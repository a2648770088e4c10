import type { NewEntry } from "../../actions/draft.ts";
import type { Subscription } from "../../actions/notice.ts";
import type { Actor } from "../../people/actor.ts";
import { readSetting } from "../../store/settings.ts";
import type { Core } from "../core.ts";

export type Subscriptions = readonly Subscription[];

/** Sets which events every process on the store writes notices for. */
export async function subscribe(
  core: Core,
  actor: Actor,
  next: (stored: Subscriptions) => Subscriptions,
): Promise<Subscriptions> {
  const changes = (stored: Subscriptions) =>
    JSON.stringify(next(stored)) !== JSON.stringify(stored);
  const seen = (await readSetting(core.database, "channels")) ?? [];
  if (!changes(seen)) return seen;
  return core.write({
    actor,
    name: "configure-channels",
    run({ draft }) {
      // Read again under the lock, since another server may be starting too.
      const stored = draft.setting("channels") ?? [];
      const channels = next(stored);
      const note: NewEntry = { event: "channels.configured", actor, details: { channels } };
      if (changes(stored)) draft.putSetting("channels", channels, note);
      return channels;
    },
  });
}
