import { isAbsolute, join, resolve, sep } from "node:path";
import { keyOf } from "../lookup.ts";
import type { Entry } from "../read/entry.ts";
import { type ArgumentType, canary } from "./type.ts";

export function readRoot(entry: Entry): string | undefined {
  const text = entry.text();
  if (text === undefined) return undefined;
  if (text.includes("*")) return entry.expected("a path without *", "Name the folder itself.");
  return isAbsolute(text) ? resolve(text) : entry.expected("an absolute path", "Start it with /.");
}

export const path: ArgumentType = {
  json: "string",
  compares: ["identity", "text"],
  canBeTarget: true,
  plain: false,
  boundBy: "under",
  read(value, { paths }) {
    if (typeof value !== "string") return undefined;
    const real = paths?.get(keyOf({ written: value }));
    return [real?.length ? { kind: "path", real, written: value } : { kind: "unreadable", value }];
  },
  operand: readRoot,
  fromOperand: (operand) => ({ kind: "path", real: [String(operand)] }),
  sample: (n) => join(sep, "askfirst-canary", canary(n)),
};
