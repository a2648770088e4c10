import { originHash } from "../../actions/origins.ts";
import type { ActionRecord } from "../../actions/record.ts";
import type { Keyring } from "../../grants/keyring.ts";
import type { Origins } from "../../policy/call.ts";
import { type Key, linkKey, vouchedKeys } from "../../policy/origins/keys.ts";
import { isFlagged } from "../../policy/origins/notes.ts";
import { USER } from "../../policy/origins/returns.ts";
import type { Policy } from "../../policy/policy.ts";
import { keyedHash } from "../context.ts";

/**
 * What an action's run knew, as far as the action recorded it: what its rules looked up, which takes
 * the gate's keys to read, and what its reviewer was told. `policy` is the action's own.
 */
export function pastOrigins(
  action: ActionRecord,
  policy: Policy,
  keyring: Keyring | undefined,
): Origins {
  const told = new Map<Key, string[]>();
  for (const note of action.originNotes ?? []) {
    const names = [...(policy.tools.get(note.tool ?? "")?.returns.vouches.keys() ?? [])];
    // A note names the tool, which settles the name only if the tool has just one.
    const vouched = note.origin === "vouched" && names.length === 1 ? names : undefined;
    const sources = note.origin === "user" ? [USER] : isFlagged(note) ? [] : vouched;
    const keys = note.of === "link" ? [linkKey(note.value)] : vouchedKeys(note.value);
    for (const key of keys) if (sources) told.set(key, sources);
  }
  const unknown = { untrusted: true, private: true, complete: false, sources: undefined };
  const { sources, ...run } = action.origins ?? unknown;
  const lookedUp = (key: Key) =>
    keyring &&
    sources?.[originHash((...parts) => keyedHash(keyring, action.tenant, parts), action.id, key)];
  return { ...run, sourcesOf: (key) => lookedUp(key) ?? told.get(key) };
}
