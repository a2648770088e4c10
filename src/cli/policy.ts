import type { Define } from "./commands.ts";
import { addPolicyApply } from "./policy-apply.ts";
import { addPolicyCheck } from "./policy-check.ts";
import { addPolicyExplain } from "./policy-explain.ts";
import { addPolicyPrompt } from "./policy-prompt.ts";

export const policy: Define = (group) => {
  addPolicyCheck(group);
  addPolicyExplain(group);
  addPolicyApply(group);
  addPolicyPrompt(group);
};
