import { isJsonObject } from "../../json/value.ts";
import { Entry } from "../read/entry.ts";

/** The proxy makes a read's arguments, so no entry can leave out the types that guard files. */
export function withResourceArgs(entry: Entry): Entry {
  if (!isJsonObject(entry.value)) return entry;
  const { args: written = {} } = entry.value;
  if (!isJsonObject(written)) return entry;
  const args = {
    uri: "string",
    ...written,
    path: { type: "path", optional: true },
    "possiblePaths[]": { type: "path", optional: true },
    subscribe: { type: "boolean", optional: true },
  };
  return new Entry({ ...entry.value, args }, entry.path, entry.problems);
}
