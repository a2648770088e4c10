import type { Define } from "../commands.ts";
import { addPolicyApply } from "./apply.ts";
import { addPolicyBacktest } from "./backtest.ts";
import { addPolicyCheck } from "./check.ts";
import { addPolicyDiff } from "./diff.ts";
import { addPolicyDraft } from "./draft.ts";
import { addPolicyExplain } from "./explain.ts";
import { addPolicyExposure } from "./exposure.ts";
import { addPolicyHistory } from "./history.ts";
import { addPolicyPrompt } from "./prompt.ts";
import { addPolicyReview } from "./review.ts";
import { addPolicyTest } from "./test.ts";

export const policy: Define = (group) => {
  addPolicyCheck(group);
  addPolicyExplain(group);
  addPolicyTest(group);
  addPolicyDraft(group);
  addPolicyReview(group);
  addPolicyBacktest(group);
  addPolicyExposure(group);
  addPolicyDiff(group);
  addPolicyApply(group);
  addPolicyHistory(group);
  addPolicyPrompt(group);
};
