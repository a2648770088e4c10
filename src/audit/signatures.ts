import { z } from "zod";
import type { Json } from "../json/value.ts";
import { assertion, type PublicPasskey, publicPasskey } from "../people/passkey.ts";
import { callDigest, callHash, challengeOf, checkAssertion } from "./assertion.ts";
import type { AuditRecord } from "./export-line.ts";

/** The entries that say whose key is whose. They name nobody, and every export and pack has them. */
export const keyEvents: readonly string[] = ["passkey.enrolled", "passkey.removed"];

const signed = z.object({
  person: z.string(),
  revision: z.int(),
  digest: z.string(),
  at: z.int(),
  assertion,
});

const MAY_STATE_A_CALL = /^action\.(?:pending|edited|details)$/;
const MAY_COME_TO_ASK = /^action\.(?:approved|observed)$/;
const LEAVES_NO_VOTE = /^action\.(?:running|handled|rejected|blocked|expired|cancelled|failed)$/;

interface Said {
  tool?: string;
  args?: Json;
  after?: Json;
  revision?: number;
  salt?: string;
  person?: string;
  passkey?: string;
}

/** Checks one tenant's passkey approvals, from its entries in order. */
export class Signatures {
  /** Assertions that are sound, and how many of them were also matched to logged arguments. */
  readonly count = { verified: 0, withArguments: 0 };
  /** By person and id, since nothing stops two people from giving one id. */
  readonly #keys = new Map<string, PublicPasskey>();
  /** The latest call of each ask that is open. */
  readonly #calls = new Map<string, { tool: string; hash: string | undefined }>();
  /** The entries that state a call which has not asked, but still may. Few are ever read. */
  readonly #unasked = new Map<string, AuditRecord[]>();
  /** The vote that it is for comes next. */
  #last: (z.infer<typeof signed> & { action: string }) | undefined;

  /** Whether `follow` has anything to do. Most entries need no parsing. */
  concerns({ entry: { event, action } }: AuditRecord): boolean {
    if (this.#last || keyEvents.includes(event) || event === "action.signed") return true;
    if (event === "action.pending" || MAY_COME_TO_ASK.test(event)) return true;
    return this.#calls.has(action ?? "") || this.#unasked.has(action ?? "");
  }

  /** Returns what is wrong with the entry. */
  async follow(record: AuditRecord): Promise<string | undefined> {
    const { event, action } = record.entry;
    const problem = this.#last && this.#followVote(record, this.#last);
    this.#last = undefined;
    if (problem) return problem;
    if (event === "action.signed") return this.#followSigned(record);
    if (keyEvents.includes(event)) this.#followKey(record);
    if (action && !this.#calls.has(action)) this.#followUnasked(action, record);
    if (action && !this.#unasked.has(action) && MAY_STATE_A_CALL.test(event))
      this.#followCall(action, record);
    if (action && LEAVES_NO_VOTE.test(event)) this.#calls.delete(action);
    return undefined;
  }

  #followKey(record: AuditRecord): void {
    const said = saidIn(record);
    const name = `${said?.person} ${said?.passkey}`;
    const key = publicPasskey.safeParse(said).data;
    if (key && record.entry.event === "passkey.enrolled") this.#keys.set(name, key);
    else this.#keys.delete(name);
  }

  #followUnasked(action: string, record: AuditRecord): void {
    const { event } = record.entry;
    const earlier = this.#unasked.get(action);
    if (!earlier) {
      if (MAY_COME_TO_ASK.test(event)) this.#unasked.set(action, [record]);
      return;
    }
    if (event === "action.details") earlier.push(record);
    if (event === "action.pending") for (const each of earlier) this.#followCall(action, each);
    if (event === "action.pending" || LEAVES_NO_VOTE.test(event)) this.#unasked.delete(action);
  }

  /** Personal values follow in an entry of their own, which then stands for the call. */
  #followCall(action: string, record: AuditRecord): void {
    const said = saidIn(record);
    const tool = said?.tool ?? this.#calls.get(action)?.tool;
    const args = said?.after === undefined ? said?.args : said.after;
    if (tool === undefined || (said && args === undefined)) return;
    this.#calls.set(action, { tool, hash: args === undefined ? undefined : callHash(tool, args) });
  }

  async #followSigned(record: AuditRecord): Promise<string | undefined> {
    const { tenant, action } = record.entry;
    const said = saidIn(record);
    if (!said) return undefined;
    const proof = signed.safeParse(said).data;
    if (!proof || !action) return "holds no passkey assertion that can be read";
    const key = this.#keys.get(`${proof.person} ${proof.assertion.id}`);
    if (!key) {
      return "was signed with a passkey that the log does not show to be that person's";
    }
    const challenge = challengeOf({ ...proof, tenant, action });
    if ((await checkAssertion(key, proof.assertion, challenge)) === undefined) {
      return "holds a passkey assertion that is not for this action, revision and digest";
    }
    this.#last = { ...proof, action };
    this.count.verified++;
    return undefined;
  }

  #followVote(record: AuditRecord, proof: z.infer<typeof signed> & { action: string }) {
    const { action, actor } = record.entry;
    const said = saidIn(record);
    const isItsVote = action === proof.action && actor === proof.person;
    if (!isItsVote || (said && (said.revision !== proof.revision || said.salt === undefined))) {
      return "is not the vote that the passkey assertion before it was for";
    }
    const hash = this.#calls.get(action)?.hash;
    if (said?.salt === undefined || hash === undefined) return undefined;
    if (callDigest(said.salt, hash) !== proof.digest) {
      return "approves other arguments than those that the passkey signed";
    }
    this.count.withArguments++;
    return undefined;
  }
}

function saidIn({ disclosure }: AuditRecord): Said | undefined {
  return typeof disclosure === "string" ? undefined : JSON.parse(disclosure.payload);
}
