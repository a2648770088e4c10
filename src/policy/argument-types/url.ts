import { readUrl } from "../address.ts";
import { type ArgumentType, canary, OUTSIDE } from "./type.ts";

export const url: ArgumentType = {
  json: "string",
  compares: ["identity", "text"],
  canBeTarget: true,
  plain: false,
  boundBy: "domains",
  read(value) {
    if (typeof value !== "string") return undefined;
    const read = readUrl(value);
    if (!read) return [{ kind: "unreadable", value }];
    return [{ kind: "address", value: read.href, domain: read.domain, link: value }];
  },
  operand: (entry) =>
    readUrl(typeof entry.value === "string" ? entry.value : "")?.href ??
    entry.expected("a URL", "Write a whole URL, or use domains."),
  fromOperand(operand) {
    const value = String(operand);
    return { kind: "address", value, domain: URL.parse(value)?.hostname ?? value };
  },
  // What stands before the @ is a credential, or a decoy for the real host.
  show: (text) => text.replace(/^(\w+:\/\/)[^/?#]*@/, "$1"),
  sample: (n) => `https://${OUTSIDE}/${canary(n)}`,
};
