export type { Action, WordedReason } from "../actions/action.ts";
export type { Appeal } from "../actions/appeal-view.ts";
export type { ResolvedPath } from "../actions/inputs.ts";
export type { State, Urgency } from "../actions/state.ts";
export { AskfirstError, type FaultCode } from "../fault.ts";
export type { Jwks } from "../grants/signing-key.ts";
export { type UsedGrants, usedGrantsInMemory } from "../grants/used-grants.ts";
export { type ExpectedGrant, type VerifiedGrant, verifyGrant } from "../grants/verify.ts";
export type { Json, JsonObject } from "../json/value.ts";
export type { Person } from "../people/person.ts";
export type {
  Claimed,
  FreezeView,
  HoldView,
  Identity,
  KeyView,
  Page,
  Proposal,
  WaitOptions,
} from "./api.ts";
export type { Client } from "./client.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export { type Executor, type ExecutorOptions, runExecutor, runExecutorOnce } from "./executor.ts";
export type { CallOptions, Guarded, GuardOptions } from "./guard.ts";
export { NoEffectError, type Outcome } from "./outcome.ts";
export type { Handler, HandlerContext } from "./run.ts";
export type { ToolView } from "./tool-view.ts";
