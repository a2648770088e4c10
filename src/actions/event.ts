import type { State } from "./state.ts";

/** A change to an action that leaves it in its state. */
export type Change =
  | "updated"
  | "voted"
  | "edited"
  | "redecided"
  | "reminded"
  | "escalated"
  | "extended"
  | "stopped"
  | "contradicted"
  | "incident"
  | "incident_cleared"
  | "appealed"
  | "appeal_overdue"
  | "appeal_answered";

/** Every event that this version writes to the log. The console must have words for each. */
export type AuditEvent =
  | `action.${State | Change}`
  | `action.${"observed" | "replayed" | "joined" | "revealed" | "details" | "erased" | "result_dropped"}`
  | "action.signed"
  | `passkey.${"enrolled" | "removed" | "reset"}`
  | "command.refused"
  | `hold.${"placed" | "lifted"}`
  | `standing.${"given" | "ended"}`
  | `freeze.${"placed" | "lifted" | "erased"}`
  | `person.${"added" | "changed" | "removed" | "erased"}`
  | `key.${"created" | "revoked"}`
  | `credential.${"issued" | "revoked"}`
  | `signing-key.${"rotated" | "revoked"}`
  | `drill.${"planted" | "switched"}`
  | `store.${"moved" | "restored"}`
  | "clock.jumped"
  | "subject.erased"
  | "run.forgotten"
  | "audit.exported"
  | "evidence.exported"
  | "action.reason_erased"
  | `policy.${"activated" | "attributed"}`
  | "administration.overridden"
  | "provider.configured"
  | "person.admitted"
  | "address.changed"
  | "channels.configured"
  | "notice.retried";
