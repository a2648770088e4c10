import { readSql } from "../sql/read-sql.ts";
import { type ArgumentType, asWritten, canary } from "./type.ts";

export const sql: ArgumentType = {
  json: "string",
  compares: ["identity", "text"],
  canBeTarget: false,
  plain: false,
  boundBy: undefined,
  read(value) {
    if (typeof value !== "string") return undefined;
    const read = readSql(value);
    return [read ? { kind: "scalar", value, sql: read } : { kind: "unreadable", value }];
  },
  operand: asWritten,
  sample: (n) => `DROP TABLE "${canary(n)}"`,
};
