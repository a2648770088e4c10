import { AskfirstError, messageOf } from "../../fault.ts";
import { unavailable } from "../notice.ts";
import { afterCall } from "./after-call.ts";
import { beforeCall, deny, type HookAnswer, type HookSetting } from "./before-call.ts";
import { GRACE_MS } from "./deadline.ts";
import type { AfterCall, BeforeCall } from "./event.ts";

/** Never throws and never outlasts its deadline, because Claude Code takes either as a go-ahead. */
export async function answer(
  event: BeforeCall | AfterCall,
  setting: HookSetting,
): Promise<HookAnswer> {
  const limit = GRACE_MS + (event.name === "PreToolUse" ? setting.waitMs : 0);
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    const late = () => new AskfirstError("unreachable", `It did not answer in ${limit / 1000} s.`);
    timer = setTimeout(() => reject(late()), limit);
  });
  try {
    const work =
      event.name === "PreToolUse" ? beforeCall(event, setting) : afterCall(event, setting);
    return (await Promise.race([work, deadline])) ?? {};
  } catch (error) {
    if (event.name === "PreToolUse") return denyFor(error);
    return { systemMessage: `askfirst could not record how a call ended: ${messageOf(error)}` };
  } finally {
    clearTimeout(timer);
  }
}

export function denyFor(error: unknown): HookAnswer {
  return deny(unavailable(error).message, `askfirst: ${messageOf(error)}`);
}
