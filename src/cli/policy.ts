import type { Define } from "./commands.ts";
import { addPolicyApply } from "./policy-apply.ts";
import { addPolicyBacktest } from "./policy-backtest.ts";
import { addPolicyCheck } from "./policy-check.ts";
import { addPolicyDiff } from "./policy-diff.ts";
import { addPolicyExplain } from "./policy-explain.ts";
import { addPolicyExposure } from "./policy-exposure.ts";
import { addPolicyPrompt } from "./policy-prompt.ts";
import { addPolicyTest } from "./policy-test.ts";

export const policy: Define = (group) => {
  addPolicyCheck(group);
  addPolicyExplain(group);
  addPolicyTest(group);
  addPolicyBacktest(group);
  addPolicyExposure(group);
  addPolicyDiff(group);
  addPolicyApply(group);
  addPolicyPrompt(group);
};
