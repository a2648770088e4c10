import { startingFolder } from "../decide/paths.ts";
import { keyOf } from "../lookup.ts";
import { readLine } from "../shell/read-line.ts";
import { type ArgumentType, asWritten, canary } from "./type.ts";

export const shell: ArgumentType = {
  json: "string",
  compares: ["identity", "text"],
  canBeTarget: true,
  plain: false,
  boundBy: "commands",
  read(value, { paths, root }) {
    if (typeof value !== "string") return undefined;
    const line = readLine(value, (lookup) => paths?.get(keyOf(lookup)), startingFolder(root));
    return [{ kind: "command", value, line }];
  },
  operand: asWritten,
  sample: (n) => `askfirst-${canary(n)}`,
};
