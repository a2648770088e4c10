import type { Notice } from "../actions/notice.ts";
import { formatTime } from "../messages/format.ts";
import type { Reader } from "../policy/locale.ts";
import { words } from "../words/index.ts";

/** Tells a person that their passkeys changed. Undefined for any other notice. */
export function passkeyAlertOf({ event, at }: Notice, reader: Reader) {
  if (event !== "passkey.enrolled" && event !== "passkey.removed") return undefined;
  const say = words[reader.locale].channels.passkey;
  return { title: say[event], lead: say.lead(formatTime(at, reader)), path: "/settings" };
}
