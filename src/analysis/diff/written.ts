import type { PolicyEdit } from "../../actions/changes/weighing.ts";
import { canonical } from "../../json/canonical.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import { childOf, type Location, pathText } from "../../policy/field.ts";
import type { Policy } from "../../policy/policy.ts";

type Side = Json | undefined;

/** Every difference between two documents, whether it loosens or not. */
export function rewrites(before: Policy, after: Policy): PolicyEdit[] {
  return editsAt([], before.document, after.document);
}

const textOf = (value: Side) => (value === undefined ? undefined : canonical(value));

function editsAt(location: Location, before: Side, after: Side): PolicyEdit[] {
  const [was, now] = [textOf(before), textOf(after)];
  if (was === now) return [];
  if (isJsonObject(before) && isJsonObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return keys.flatMap((key) =>
      editsAt([...location, key], childOf(before, key), childOf(after, key)),
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && before.some(isJsonObject)) {
    return listEdits(location, before, after);
  }
  return [{ at: pathText(location), ...(was && { was }), ...(now && { now }) }];
}

/** A rule that is put in or taken out moves those after it, which have not changed. */
function listEdits(location: Location, before: Json[], after: Json[]): PolicyEdit[] {
  const most = Math.min(before.length, after.length);
  let same = 0;
  while (same < most && textOf(before.at(-1 - same)) === textOf(after.at(-1 - same))) same++;
  const [earlier, later] = [
    before.slice(0, before.length - same),
    after.slice(0, after.length - same),
  ];
  return Array.from({ length: Math.max(earlier.length, later.length) }, (_, at) =>
    editsAt([...location, at], earlier[at], later[at]),
  ).flat();
}
