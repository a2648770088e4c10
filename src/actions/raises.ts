import { isJsonObject, type Json } from "../json/value.ts";
import type { Reading } from "../policy/decision.ts";

export interface Version {
  args: Json;
  reading: Reading;
}

function leaves(value: Json, path = "", found = new Map<string, Json>()): Map<string, Json> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) leaves(item, `${path}[${index}]`, found);
  } else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      leaves(item, path ? `${path}.${key}` : key, found);
    }
  } else {
    found.set(path, value);
  }
  return found;
}

/** Whether an edit raises an amount or sends money elsewhere. Where it cannot tell, it says yes. */
export function raises(before: Version, after: Version): boolean {
  const { amounts, targets } = after.reading;
  // To many tools, no amount means all of it.
  if (amounts.size === 0 && before.reading.amounts.size > 0) return true;
  if (amounts.size === 0 && after.reading.class !== "money") return false;
  for (const [path, money] of amounts) {
    const was = before.reading.amounts.get(path);
    if (was?.currency !== money.currency || money.minor > was.minor) return true;
  }
  const payees = new Set(before.reading.targets);
  if (targets.some((target) => !payees.has(target))) return true;

  const old = leaves(before.args);
  return [...leaves(after.args)].some(([path, value]) => {
    const was = old.get(path);
    if (value === was || amounts.has(path)) return false;
    // A number that is not declared as money may still be an amount, or a quantity.
    if (typeof value === "number") return typeof was !== "number" || value > was || !targets.length;
    // With no declared target, any other argument may be the payee.
    return targets.length === 0;
  });
}
