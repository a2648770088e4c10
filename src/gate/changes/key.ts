import type { z } from "zod";
import { requireAdmin } from "../../actions/access.ts";
import type { ChangeKind } from "../../actions/changes/kind.ts";
import { requestChange } from "../../actions/changes/request.ts";
import type { Context } from "../../actions/context.ts";
import { createKey } from "../../actions/directory/issue.ts";
import type { KeyRole } from "../../people/actor.ts";
import type { Key } from "../../people/credential.ts";
import type { keyInput } from "../../people/inputs.ts";

type Input = z.output<typeof keyInput>;

/** A key with only these can make nothing run. */
const harmless: readonly KeyRole[] = ["agent", "auditor"];

export const keyKind: ChangeKind<{ input: Input; id: string; digest: string }, Key> = {
  name: "key",
  basis: () => null,
  apply: (context, { input, ...named }) => createKey(context, input, named),
};

/** Its author has the secret from the start, and the gate knows it only once it is approved. */
export function requestKey(context: Context, input: Input, digest: string) {
  requireAdmin(context.actor);
  const data = { input, id: context.newId("key"), digest };
  const { name, roles, tools } = input;
  const shown = { name, roles, ...(tools && { tools }) };
  const { made, pending } = roles.every((role) => harmless.includes(role))
    ? { made: keyKind.apply(context, data), pending: undefined }
    : requestChange(context, keyKind, { data, shown });
  return { key: made ?? { ...input, id: data.id, createdAt: context.now }, pending };
}
