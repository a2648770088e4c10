import { guessAddresses, readMailboxes } from "../address.ts";
import { type ArgumentType, canary, OUTSIDE, type Value } from "./type.ts";

export const email: ArgumentType = {
  json: "email",
  compares: ["identity", "text"],
  canBeTarget: true,
  plain: false,
  boundBy: "domains",
  read(value, { quota }) {
    const values: Value[] = [];
    for (const text of Array.isArray(value) ? value : [value]) {
      if (typeof text !== "string") return undefined;
      const boxes = readMailboxes(text, quota);
      if (!boxes) values.push({ kind: "unreadable", value: text, guesses: guessAddresses(text) });
      for (const { address, domain } of boxes ?? []) {
        values.push({ kind: "address", value: address, domain });
      }
    }
    return values;
  },
  operand(entry) {
    const [only, another] = readMailboxes(typeof entry.value === "string" ? entry.value : "") ?? [];
    if (only && !another) return only.address;
    return entry.expected("one email address", "Write a whole address, or use domains.");
  },
  fromOperand(operand) {
    const value = String(operand);
    return { kind: "address", value, domain: value.slice(value.lastIndexOf("@") + 1) };
  },
  show: (address) => address,
  sample: (n) => `${canary(n)}@${OUTSIDE}`,
};
