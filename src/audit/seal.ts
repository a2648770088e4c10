import type { CallLabel } from "../actions/draft.ts";
import { sha256 } from "../grants/digest.ts";

// A payload is shown whole or not at all, and a call's first one holds its arguments. So what an
// auditor may always read stands in the seal, which the chain covers and every export shows.

export function sealOf(row: string, label?: CallLabel): string {
  const hash = sha256(row);
  if (!label) return hash;
  return `${hash} ${label.decision}${label.tool === undefined ? "" : ` ${label.tool}`}`;
}

export function isSealOf(row: string, seal: unknown): boolean {
  return typeof seal === "string" && seal.split(" ", 1)[0] === sha256(row);
}

export function toolIn(seal: string | null | undefined): string | undefined {
  return seal?.split(" ").slice(2).join(" ") || undefined;
}
