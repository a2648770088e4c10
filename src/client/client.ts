import type { Api } from "../operations/api.ts";
import { type Guard, guardOver, type ProposeOnce } from "./guard.ts";

/** What an agent, executor, reviewer or admin holds: the same embedded and over HTTP. */
export interface Client extends Api {
  /**
   * Wraps a tool's handler, so that it runs only with the gate's grant and at most once a call.
   *
   * @example
   * const refund = agent.guard("issue_refund", (args: Refund) => payments.refund(args));
   * const outcome = await refund({ customer: "c_88", amount: 432.18 }, { key, wait: "30s" });
   * if (outcome.state !== "succeeded") return outcome.message;
   */
  guard: Guard;
}

export function clientOver(api: Api, proposeOnce?: ProposeOnce): Client {
  return { ...api, guard: guardOver(api, proposeOnce) };
}
