import { setFlagsFromString } from "node:v8";
import { preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";

// Node 20 aborts if it deoptimises a function in the middle of an inlined call to Cedar.
setFlagsFromString("--no-turbo-inline-js-wasm-calls");

const TOOLS = 50;
const CALLS = 2000;

/** Returns a function that gives microseconds a decision, with each tool's rules parsed apart. */
export function cedarRound(): () => number {
  for (let tool = 0; tool < TOOLS; tool++) {
    const scope = `(principal, action == Action::"tool_${tool}", resource)`;
    const staticPolicies = `
      permit ${scope} when { context.cents <= 5000 };
      forbid ${scope} when { context.cents > 500000 };`;
    const parsed = preparsePolicySet(`tool_${tool}`, { staticPolicies });
    if (parsed.type !== "success") throw new Error("Cedar refused the policy.");
  }
  return () => {
    const start = performance.now();
    for (let call = 0; call < CALLS; call++) {
      const small = call % 3 === 0;
      const answer = statefulIsAuthorized({
        principal: { type: "Agent", id: "desk" },
        action: { type: "Action", id: `tool_${call % TOOLS}` },
        resource: { type: "Order", id: "A-1001" },
        context: { cents: small ? 1850 : 43_218 },
        preparsedPolicySetId: `tool_${call % TOOLS}`,
        entities: [],
      });
      const allowed = answer.type === "success" && answer.response.decision === "allow";
      if (allowed !== small) throw new Error("Cedar gave the wrong decision.");
    }
    return ((performance.now() - start) * 1000) / CALLS;
  };
}
