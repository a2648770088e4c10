export { AskfirstError } from "../fault.ts";
export { type UsedGrants, usedGrantsInMemory } from "../grants/used-grants.ts";
export { type ExpectedGrant, type VerifiedGrant, verifyGrant } from "../grants/verify.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export { type Executor, type ExecutorOptions, runExecutor, runExecutorOnce } from "./executor.ts";
export { NoEffectError } from "./outcome.ts";
export type * from "./vocabulary.ts";
