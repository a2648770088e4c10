/** Every fault's stable code, with the HTTP status that carries it. */
export const faultStatus = {
  invalid_request: 400,
  invalid_json: 400,
  too_deep: 400,
  unauthorized: 401,
  invalid_grant: 401,
  forbidden: 403,
  not_eligible: 403,
  own_sign_in: 403,
  roles_pending: 403,
  passkey_required: 403,
  passkey_refused: 403,
  not_found: 404,
  idempotency_conflict: 409,
  stale_revision: 409,
  wrong_state: 409,
  already_voted: 409,
  not_claimant: 409,
  frozen: 409,
  person_exists: 409,
  person_changed: 409,
  policy_changed: 409,
  last_admin: 409,
  too_large: 413,
  invalid_policy: 422,
  edit_refused: 422,
  too_many_pending: 429,
  rate_limited: 429,
  internal: 500,
  overloaded: 503,
  no_policy: 503,
  unreachable: 503,
  store_unavailable: 503,
  store_too_new: 503,
  wrong_keys: 503,
  store_full: 507,
} as const;

export type FaultCode = keyof typeof faultStatus;

/** A fault. Decisions, refusals by the policy included, are returned values and never thrown. */
export class AskfirstError extends Error {
  override name = "AskfirstError";
  readonly code: FaultCode;

  constructor(code: FaultCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function badInput(message: string): AskfirstError {
  return new AskfirstError("invalid_request", message);
}
