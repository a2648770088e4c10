import { amended } from "../actions/copy.ts";
import type { ActionRecord } from "../actions/record.ts";
import { printsOf } from "../actions/secret-prints.ts";
import { masksFor, secretsIn } from "../actions/secrets.ts";
import { isOpen } from "../actions/state.ts";
import { randomToken } from "../grants/random.ts";
import type { Sealer } from "../grants/sealer.ts";
import type { Tool } from "../policy/policy.ts";
import type { StoredForm } from "./collection.ts";

/** Stands in `sealed` while an action is in memory with its secrets. */
export const TO_BE_SEALED = "";

/** What later commands see of an action whose tool has secrets, and what is written. */
export function sealedForm(
  action: ActionRecord,
  before: ActionRecord | undefined,
  { tool, sealer }: { tool: Tool; sealer: Sealer },
): { item: ActionRecord; form?: StoredForm<ActionRecord> } {
  if (action.erasedAt !== undefined) {
    return { item: amended(action, { sealed: undefined, secretPrints: undefined }) };
  }
  const masks = masksFor(tool, action);
  const open = amended(action, { ...masks, sealed: undefined, secretPrints: undefined });
  const form = (hidden: object) => ({
    indexed: open,
    text: () => {
      const sealed = sealer.seal(JSON.stringify(hidden), action.id);
      return JSON.stringify(amended(open, { sealed }));
    },
  });
  // Whoever resolves an unknown outcome may need its secrets to find out what happened.
  if (isOpen(action.state) || action.state === "unknown") {
    const hidden = Object.entries(action).filter(([name]) => Object.hasOwn(masks, name));
    return {
      item: amended(action, { sealed: TO_BE_SEALED }),
      form: form(Object.fromEntries(hidden)),
    };
  }
  const secretPrints = before?.secretPrints ?? printsOf(secretsIn(tool, action), randomToken());
  return {
    item: amended(open, { sealed: TO_BE_SEALED, secretPrints }),
    form: form({ secretPrints }),
  };
}

/** An action as it was read from the store, with whatever is sealed in it put back. */
export function unsealed(sealer: Sealer, stored: ActionRecord): ActionRecord {
  if (!stored.sealed) return amended(stored, {});
  const hidden: Partial<ActionRecord> = JSON.parse(sealer.unseal(stored.sealed, stored.id));
  return amended(stored, { ...hidden, sealed: TO_BE_SEALED });
}
