import { AskfirstError, messageOf } from "../../fault.ts";
import { unavailable } from "../notice.ts";
import { toldOf } from "../told.ts";
import { afterCall } from "./after-call.ts";
import { answering, deny, type HookAnswer } from "./answers.ts";
import { beforeCall, type HookSetting } from "./before-call.ts";
import { GRACE_MS } from "./deadline.ts";
import { type HookEvent, isBeforeCall, type Prompted } from "./event.ts";

/** Never throws and never outlasts its deadline, because most agents take either as a go-ahead. */
export async function answer(event: HookEvent, setting: HookSetting): Promise<HookAnswer> {
  const limit = GRACE_MS + (isBeforeCall(event) ? setting.waitMs : 0);
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    const late = () => new AskfirstError("unreachable", `It did not answer in ${limit / 1000} s.`);
    timer = setTimeout(() => reject(late()), limit);
  });
  try {
    if (isBeforeCall(event)) {
      return answering(event.name, await Promise.race([beforeCall(event, setting), deadline]));
    }
    const work =
      event.name === "UserPromptSubmit" ? tell(event, setting) : afterCall(event, setting);
    await Promise.race([work, deadline]);
    return {};
  } catch (error) {
    if (isBeforeCall(event)) return answering(event.name, denyFor(error));
    const what = event.name === "UserPromptSubmit" ? "read the prompt" : "record how a call ended";
    return { systemMessage: `askfirst could not ${what}: ${messageOf(error)}` };
  } finally {
    clearTimeout(timer);
  }
}

async function tell(
  { session, said, hasOtherText }: Prompted,
  setting: HookSetting,
): Promise<void> {
  const told = toldOf([
    ...(said === undefined ? [] : [{ said }]),
    ...(said === undefined || hasOtherText ? [{ read: undefined }] : []),
  ]);
  await (await setting.api()).tell({ run: session, ...told });
}

export function denyFor(error: unknown): HookAnswer {
  return deny(unavailable(error).message, `askfirst: ${messageOf(error)}`);
}
