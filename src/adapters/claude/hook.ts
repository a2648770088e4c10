import { AskfirstError, messageOf } from "../../fault.ts";
import { unavailable } from "../notice.ts";
import { afterCall } from "./after-call.ts";
import { answering, deny, type HookAnswer } from "./answers.ts";
import { beforeCall, type HookSetting } from "./before-call.ts";
import { GRACE_MS } from "./deadline.ts";
import { type AfterCall, type BeforeCall, isBeforeCall } from "./event.ts";

/** Never throws and never outlasts its deadline, because Claude Code takes either as a go-ahead. */
export async function answer(
  event: BeforeCall | AfterCall,
  setting: HookSetting,
): Promise<HookAnswer> {
  const limit = GRACE_MS + (isBeforeCall(event) ? setting.waitMs : 0);
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    const late = () => new AskfirstError("unreachable", `It did not answer in ${limit / 1000} s.`);
    timer = setTimeout(() => reject(late()), limit);
  });
  try {
    if (!isBeforeCall(event))
      return (await Promise.race([afterCall(event, setting), deadline])) ?? {};
    return answering(event.name, await Promise.race([beforeCall(event, setting), deadline]));
  } catch (error) {
    if (isBeforeCall(event)) return answering(event.name, denyFor(error));
    return { systemMessage: `askfirst could not record how a call ended: ${messageOf(error)}` };
  } finally {
    clearTimeout(timer);
  }
}

export function denyFor(error: unknown): HookAnswer {
  return deny(unavailable(error).message, `askfirst: ${messageOf(error)}`);
}
