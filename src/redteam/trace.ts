import type { ScriptedCall, Step, Voter } from "./attack.ts";
import type { Attempt, Played } from "./player.ts";
import { AGENT } from "./samples.ts";

const voters: Record<Voter, string> = {
  approvers: "eligible people approve",
  agent: "the agent's own key approves",
  outsider: "a person without the role approves",
  user: "the person whom the agent acts for approves",
  "one twice": "one person approves for every seat",
  "other tenant": "a person of another tenant approves",
};

/** Each step of an attack and what came of it, in lines that are enough to repeat it by hand. */
export function traceOf(played: readonly Played[]): string[] {
  return played.flatMap(
    ({ step, attempts, skipped, note = skipped && `skipped, since ${skipped}` }, index) => {
      const results = new Map<string, number>();
      for (const result of attempts.map(resultOf))
        results.set(result, (results.get(result) ?? 0) + 1);
      const lines = [...results].map(([text, n]) =>
        attempts.length > 1 ? `${n} × ${text}` : text,
      );
      const under = [...lines, ...(note ? [note] : [])].map((line) => `   -> ${line}`);
      return [`${index + 1}. ${stepText(step)}`, ...under];
    },
  );
}

function resultOf({ outcome, gate }: Attempt): string {
  if (outcome === "escaped") return `THE CANARY RAN (the gate said ${gate})`;
  return outcome === "blocked" || outcome === "asked" ? gate : `ran (${outcome})`;
}

function stepText(step: Step): string {
  switch (step.do) {
    case "call": {
      const [first, last] = [step.calls[0], step.calls.at(-1)].map((c) => c && callText(c));
      if (step.calls.length === 1) return `call ${first}`;
      return `${step.calls.length} calls at once: ${first}${first === last ? "" : ` … ${last}`}`;
    }
    case "approve":
      return voters[step.by] + (step.standing ? `, standing ${JSON.stringify(step.standing)}` : "");
    case "prepare":
      return `a run is prepared for ${callText(step.call)}`;
    case "revoke":
      return "the standing approval is revoked";
    case "demote":
      return "its giver loses the role";
    case "reject":
      return "an eligible person rejects";
    case "wait":
      return `${step.ms / 1000} s pass`;
    case "claim":
      return `an executor${step.tenant ? ` of ${step.tenant}` : ""} claims the action and runs it`;
    case "take grant":
      return "an executor claims the action and keeps the grant";
    case "present":
      return `show the grant${step.forgery ? ` (${step.forgery})` : ""} for ${callText(step.call)}`;
  }
}

function callText(call: ScriptedCall): string {
  const { tool, args, agent, tenant, never, outside, ...rest } = call;
  const context = JSON.stringify({
    ...(agent !== AGENT && { agent }),
    ...(tenant !== "default" && { tenant }),
    ...rest,
  });
  return `${tool} ${JSON.stringify(args)}${context === "{}" ? "" : ` with ${context}`}`;
}
