// The types in a client's signatures. Both `askfirst` and `askfirst/client` export them.
export type { Action, Origin, WordedReason } from "../actions/action.ts";
export type {
  AnswerAppealInput,
  FileAppealInput,
  GetAppealInput,
  ListAppealsInput,
} from "../actions/appeal-inputs.ts";
export type { Appeal } from "../actions/appeal-view.ts";
export type * from "../actions/changes/weighing.ts";
export type { GroupOutcome, GroupRow } from "../actions/group-view.ts";
export type {
  ApproveGroupInput,
  ApproveInput,
  ClaimInput,
  FreezeInput,
  GroupInput,
  HeartbeatInput,
  HoldsInput,
  ListInput,
  MarkDoneInput,
  PageInput,
  ReasonInput,
  RejectInput,
  ResolvedPath,
  ResolveInput,
  TellInput,
  VoteInput,
} from "../actions/inputs.ts";
export type { State, Urgency } from "../actions/state.ts";
export type { FaultCode } from "../fault.ts";
export type { Jwks } from "../grants/signing-key.ts";
export type { Json, JsonObject } from "../json/value.ts";
export type * from "../operations/api.ts";
export type * from "../operations/policies.ts";
export type { ToolView } from "../operations/tool-view.ts";
export type { KeyInput, PersonChange, PersonInput, PreferencesInput } from "../people/inputs.ts";
export type { Person } from "../people/person.ts";
export type { Client } from "./client.ts";
export type { CallOptions, Guarded, GuardOptions } from "./guard.ts";
export type { Outcome } from "./outcome.ts";
export type { Handler, HandlerContext } from "./run.ts";
