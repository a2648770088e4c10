import { AskfirstError } from "../../fault.ts";
import { parseJson } from "../../json/parse.ts";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type Json } from "../../json/value.ts";

/** `args` with one `name=value` applied. A name may be a path, such as `items[0].price`. */
export function assign(args: Json, assignment: string): Json {
  const [, path, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (path === undefined || text === undefined) {
    throw new AskfirstError("invalid_request", `Write ${quote(assignment)} as name=value.`);
  }

  const put = (current: Json | undefined, [step, ...rest]: string[]): Json => {
    if (step === undefined) return typed(text, current);
    if (isJsonObject(current)) {
      const inner = Object.hasOwn(current, step) ? current[step] : undefined;
      return { ...current, [step]: put(inner, rest) };
    }
    if (Array.isArray(current) && /^\d+$/.test(step) && Number(step) < current.length) {
      return current.with(Number(step), put(current[Number(step)], rest));
    }
    throw new AskfirstError("invalid_request", `The arguments have no ${quote(path)}.`);
  };
  return put(
    args,
    path
      .trim()
      .replace(/\[(\d+)\]/g, ".$1")
      .split("."),
  );
}

/** Text stays text, so that an id such as 007 survives. Anything else is JSON if it reads as JSON. */
function typed(text: string, current: Json | undefined): Json {
  if (typeof current === "string") return text;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
