export { type FakeClock, fakeClock } from "./clock.ts";
export { type TestGate, type TestGateOptions, testGate } from "./gate.ts";
export {
  type Answer,
  type ScriptedReviewer,
  type ScriptedReviewerOptions,
  scriptedReviewer,
} from "./reviewer.ts";
