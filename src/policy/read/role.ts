import type { Entry } from "./entry.ts";

export function readRole(entry: Entry): string | undefined {
  if (!entry.given) return undefined;
  const [first, ...others] = entry.items();
  const role = first?.text();
  if (first && others.length === 0 && !role?.includes(",")) return role ?? "";
  entry.expected("one role", "Name one. To need a second role too, name it in an ask rule.");
  return "";
}
