import type { ChangeKind } from "../../actions/changes/kind.ts";
import { keyKind } from "./key.ts";
import { passkeyKind } from "./passkey.ts";
import { personKind } from "./person.ts";
import { policyKind } from "./policy.ts";

const kinds: readonly ChangeKind[] = [policyKind, personKind, keyKind, passkeyKind];

export function changeKind(name: string): ChangeKind {
  const kind = kinds.find((each) => each.name === name);
  if (!kind) throw new Error(`This version knows no change of the kind ${name}.`);
  return kind;
}
