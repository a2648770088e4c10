import type { Api } from "../operations/api.ts";

export interface Route {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** At most one `{parameter}`. */
  path: string;
  /** Sending it again changes nothing more and gets the same answer, so a client may retry. */
  repeatable?: true;
}

/** Where each method of the API lives. The server, the client and the OpenAPI document read it. */
export const routes = {
  whoami: { method: "GET", path: "/v1/whoami", repeatable: true },
  tools: { method: "GET", path: "/v1/tools", repeatable: true },

  propose: { method: "POST", path: "/v1/actions", repeatable: true },
  list: { method: "GET", path: "/v1/actions", repeatable: true },
  get: { method: "GET", path: "/v1/actions/{id}", repeatable: true },
  cancel: { method: "POST", path: "/v1/actions/{id}/cancel" },

  preview: { method: "POST", path: "/v1/actions/{id}/preview", repeatable: true },
  approve: { method: "POST", path: "/v1/actions/{id}/approve" },
  reject: { method: "POST", path: "/v1/actions/{id}/reject" },
  requestChanges: { method: "POST", path: "/v1/actions/{id}/request-changes" },
  edit: { method: "POST", path: "/v1/actions/{id}/edit" },
  markDone: { method: "POST", path: "/v1/actions/{id}/mark-done" },
  resolve: { method: "POST", path: "/v1/actions/{id}/resolve" },
  stop: { method: "POST", path: "/v1/actions/{id}/stop" },
  reveal: { method: "POST", path: "/v1/actions/{id}/reveal" },

  claim: { method: "POST", path: "/v1/actions/{id}/claim", repeatable: true },
  heartbeat: { method: "POST", path: "/v1/actions/{id}/heartbeat", repeatable: true },
  report: { method: "POST", path: "/v1/actions/{id}/report", repeatable: true },

  fileAppeal: { method: "POST", path: "/v1/actions/{id}/appeal", repeatable: true },
  getAppeal: { method: "GET", path: "/v1/actions/{id}/appeal", repeatable: true },
  appeals: { method: "GET", path: "/v1/appeals", repeatable: true },
  answerAppeal: { method: "POST", path: "/v1/actions/{id}/appeal/answer" },

  holds: { method: "GET", path: "/v1/holds", repeatable: true },
  liftHold: { method: "POST", path: "/v1/holds/{id}/lift" },
  freezes: { method: "GET", path: "/v1/freezes", repeatable: true },
  freeze: { method: "POST", path: "/v1/freezes" },
  unfreeze: { method: "DELETE", path: "/v1/freezes/{id}" },

  people: { method: "GET", path: "/v1/people", repeatable: true },
  addPerson: { method: "POST", path: "/v1/people" },
  changePerson: { method: "PATCH", path: "/v1/people/{email}" },
  removePerson: { method: "DELETE", path: "/v1/people/{email}" },
  revokeTokens: { method: "DELETE", path: "/v1/people/{email}/tokens" },
  setPreferences: { method: "PATCH", path: "/v1/preferences" },
  keys: { method: "GET", path: "/v1/keys", repeatable: true },
  createKey: { method: "POST", path: "/v1/keys" },
  revokeKey: { method: "DELETE", path: "/v1/keys/{id}" },
} as const satisfies Record<keyof Api, Route>;

/** Finds a path's parameter and captures its name. */
export const PARAMETER = /\{(\w+)\}/;
