import { z } from "zod";
import type { Reason } from "../actions/reason.ts";
import { sha256 } from "../grants/digest.ts";
import type { SigningKey } from "../grants/signing-key.ts";
import { signToken } from "../grants/token.ts";
import { canonical } from "../json/canonical.ts";
import { escapeHidden } from "../json/quote.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";

// A pack is an audit export of one tenant with signed lines between its entries. The chain proves
// what each entry says; the signed lines prove which of them the gate chose to show.

export const PACK_FORMAT = "askfirst-evidence-1";

const time = z.iso.datetime();

const header = z.strictObject({
  kind: z.literal("header"),
  format: z.literal(PACK_FORMAT),
  tenant: z.string(),
  scope: z.union([
    z.strictObject({ subject: z.string() }),
    z.strictObject({ since: time, until: time }),
  ]),
  checkpoint: z.string(),
});

/** Comes before the first decision that needs it. With no document or excerpt, it is withheld. */
const policy = z.strictObject({
  kind: z.literal("policy"),
  hash: z.string(),
  document: z.custom<JsonObject>(isJsonObject).optional(),
  /** What applies to the pack's tenant, of a policy that serves others too. Only signed, not hashed. */
  excerpt: z.custom<JsonObject>(isJsonObject).optional(),
});

/** Comes just before its action's first entry, and lists all of that action's entries. */
const decision = z.strictObject({
  kind: z.literal("decision"),
  action: z.string(),
  entries: z.array(z.tuple([z.int(), z.enum(["disclosed", "withheld", "erased"])])).min(1),
  /** The gate's word for what a withheld proposal says. */
  stated: z
    .strictObject({
      tool: z.string(),
      policy: z.string(),
      reason: z.custom<Reason>(isJsonObject).optional(),
    })
    .optional(),
});

const end = z.strictObject({ kind: z.literal("end") });

export const partShape = z.discriminatedUnion("kind", [header, policy, decision, end]);

export type Part = z.infer<typeof partShape>;
export type Header = z.infer<typeof header>;
export type DecisionPart = z.infer<typeof decision>;

/** What a part's signature says. With no tenant, seq or hash, it cannot pass for a checkpoint. */
export const placeShape = z.strictObject({
  /** Random, and the same for all of one pack's parts. */
  pack: z.string(),
  /** 0 for the header, with no gaps after it. */
  part: z.int(),
  /** The entry that it follows. */
  after: z.int(),
  digest: z.string(),
});

export type Place = Omit<z.infer<typeof placeShape>, "digest">;

/** One line of a pack, without its line ending. It is safe to print in a terminal. */
export function partLine(part: Part, place: Place, key: SigningKey): string {
  const evidence = JSON.parse(JSON.stringify(part));
  const claims = { ...place, digest: sha256(canonical(evidence)) };
  return escapeHidden(
    JSON.stringify({ evidence, signature: signToken("checkpoint", claims, key) }),
  );
}
