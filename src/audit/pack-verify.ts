import { createHash } from "node:crypto";
import { z } from "zod";
import { AskfirstError, messageOf } from "../fault.ts";
import { sha256 } from "../grants/digest.ts";
import { publicKeys } from "../grants/public-keys.ts";
import type { Jwks } from "../grants/signing-key.ts";
import { verifyToken } from "../grants/token.ts";
import { canonical } from "../json/canonical.ts";
import { quote } from "../json/quote.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";
import { type Checkpoint, verifyCheckpoint } from "./checkpoint.ts";
import { type AuditRecord, parseLine, recordOf } from "./export-line.ts";
import { type DecisionPart, type Header, type Part, partShape, placeShape } from "./pack.ts";
import { keyEvents } from "./signatures.ts";
import { type ChainFailure, type TenantReport, verifyChain } from "./verify.ts";

/** Another node may have signed a checkpoint, by a clock that differs a little. */
const CLOCK_MARGIN = 60_000;

const signedLine = z.strictObject({
  evidence: z.custom<JsonObject>(isJsonObject),
  signature: z.string(),
});

/** One action's entries, each checked against the chain and against the gate's list of them. */
export interface PackedDecision extends Pick<DecisionPart, "action" | "stated"> {
  records: AuditRecord[];
}

export interface PackSummary {
  ok: true;
  tenant: string;
  scope: Header["scope"];
  madeAt: string;
  entries: number;
  decisions: number;
  /** Of the decisions' own entries. */
  payloads: Record<"disclosed" | "withheld" | "erased", number>;
  policies: Record<"included" | "withheld", number>;
  signed?: TenantReport["signed"];
}

export type PackReport = PackSummary | ChainFailure;

export interface PackOptions {
  keys: Jwks;
  /** Saved earlier, with their signatures verified. They show that the log was not rewritten since. */
  checkpoints?: readonly Checkpoint[] | undefined;
  /** Hears of each decision as its last entry passes. Only the final report says that all is well. */
  onDecision?(decision: PackedDecision, policies: ReadonlyMap<string, JsonObject>): unknown;
}

type Lines = AsyncIterable<{ text: string; line: number }>;

/** Checks a pack as a stream, holding only the decisions whose entries are still to come. */
export async function verifyPack(lines: Lines, options: PackOptions): Promise<PackReport> {
  const rest = lines[Symbol.asyncIterator]();
  const pack = new Pack(options);
  let line = 0;
  async function* records(): AsyncGenerator<AuditRecord> {
    for (let next = await rest.next(); !next.done; next = await rest.next()) {
      line = next.value.line;
      const record = await pack.read(next.value.text, line);
      if (!record) continue;
      yield record;
      await pack.follow(record);
    }
    pack.finish();
  }

  try {
    const first = await rest.next();
    if (first.done) return { ok: false, message: "The file is empty." };
    line = first.value.line;
    const { summary, checkpoint } = await pack.open(first.value.text, line);
    const saved = options.checkpoints?.filter(({ tenant }) => tenant === summary.tenant) ?? [];
    // One that is older than the pack and reaches further shows that the log was cut back.
    const reached = saved.filter(
      ({ seq, at }) => seq <= checkpoint.seq || at < checkpoint.at - CLOCK_MARGIN,
    );
    if (options.checkpoints?.length && reached.length === 0) {
      const problem = "None of the saved checkpoints is of this tenant and older than the pack.";
      throw new AskfirstError("invalid_request", problem);
    }
    const chain = await verifyChain(records(), [checkpoint, ...reached]);
    if (!chain.ok) return chain;
    const signed = chain.tenants[0]?.signed;
    return signed ? { ...summary, signed } : summary;
  } catch (error) {
    if (!(error instanceof Broken)) throw error;
    return { ok: false, line, message: `Line ${line}: ${error.message}` };
  } finally {
    await rest.return?.();
  }
}

class Broken extends Error {}

function orBroken<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new Broken(messageOf(error));
  }
}

class Pack {
  readonly #options: PackOptions;
  readonly #keys: ReturnType<typeof publicKeys>;
  readonly #policies = new Map<string, JsonObject>();
  readonly #open = new Map<string, DecisionPart & PackedDecision>();
  readonly #summary: Omit<PackSummary, "tenant" | "scope" | "madeAt"> = {
    ok: true,
    entries: 0,
    decisions: 0,
    payloads: { disclosed: 0, withheld: 0, erased: 0 },
    policies: { included: 0, withheld: 0 },
  };
  #id: string | undefined;
  #tenant = "";
  #lastSeq = 0;
  #parts = 0;
  #partLine = 0;
  #ended = false;

  constructor(options: PackOptions) {
    this.#options = options;
    this.#keys = publicKeys(options.keys);
  }

  /** The summary's counts grow as the pack is read. */
  async open(text: string, line: number) {
    if (text === "{" || text.startsWith("[")) {
      throw new Broken("A pack holds one whole object a line; `jq -c` restores that.");
    }
    const value = orBroken(() => parseLine(text));
    const header = isSigned(value) ? await this.#readPart(value, line) : undefined;
    if (header?.kind !== "header") {
      throw new Broken("This is not the header of an evidence pack, which must come first.");
    }
    const checkpoint = await verifyCheckpoint(header.checkpoint, this.#options.keys).catch(
      (error) => Promise.reject(new Broken(messageOf(error))),
    );
    const { tenant, scope } = header;
    this.#tenant = tenant;
    this.#lastSeq = checkpoint.seq;
    const madeAt = new Date(checkpoint.at).toISOString();
    return { summary: Object.assign(this.#summary, { tenant, scope, madeAt }), checkpoint };
  }

  /** Takes a signed line in, or gives an entry back for the chain to check. */
  async read(text: string, line: number): Promise<AuditRecord | undefined> {
    if (this.#ended) throw new Broken("This was added after the end of the pack.");
    const value = orBroken(() => parseLine(text));
    if (isSigned(value)) return this.#take(await this.#readPart(value, line));
    const record = orBroken(() => recordOf(value));
    const { tenant, seq } = record.entry;
    if (tenant !== this.#tenant) {
      throw new Broken(`The entry is of tenant ${quote(tenant)}, which the pack is not about.`);
    }
    if (seq > this.#lastSeq) {
      throw new Broken(`Entry ${seq} is past the pack's checkpoint, at entry ${this.#lastSeq}.`);
    }
    return { ...record, line };
  }

  /** For an entry that the chain has accepted. */
  async follow(record: AuditRecord): Promise<void> {
    const { entry, disclosure } = record;
    const found = typeof disclosure === "string" ? disclosure : "disclosed";
    const decision = this.#open.get(entry.action ?? "");
    const [seq, listed] = decision?.entries[decision.records.length] ?? [entry.seq, "withheld"];
    this.#summary.entries++;
    if (keyEvents.includes(entry.event)) return;
    if (seq !== entry.seq || found !== listed) {
      const cause = decision
        ? `the gate signed it as ${listed}`
        : "no signed line lists it; one was removed, or the payload was changed";
      throw new Broken(`The payload of entry ${entry.seq} is ${found}, but ${cause}.`);
    }
    if (!decision) return;
    this.#summary.payloads[found]++;
    if (decision.records.push(record) < decision.entries.length) return;
    this.#open.delete(decision.action);
    await this.#options.onDecision?.(decision, this.#policies);
  }

  finish(): void {
    if (!this.#ended) throw new Broken("The pack stops here, without its last line.");
  }

  #take(part: Part): undefined {
    if (part.kind === "end") this.#ended = true;
    if (part.kind === "decision") {
      this.#summary.decisions++;
      this.#open.set(part.action, { ...part, records: [] });
    }
    if (part.kind !== "policy") return;
    this.#summary.policies[part.document || part.excerpt ? "included" : "withheld"]++;
    if (part.excerpt) this.#policies.set(part.hash, part.excerpt);
    if (!part.document) return;
    if (createHash("sha256").update(canonical(part.document)).digest("hex") !== part.hash) {
      throw new Broken("The policy does not match the hash by which the entries name it.");
    }
    this.#policies.set(part.hash, part.document);
  }

  async #readPart(value: JsonObject, line: number): Promise<Part> {
    const { data } = signedLine.safeParse(value);
    if (!data) throw new Broken('A signed line has "evidence" and "signature", and nothing else.');
    const claims = await verifyToken("checkpoint", data.signature, this.#keys).catch((error) => {
      throw new Broken(`The signature is not valid: ${messageOf(error)}.`);
    });
    const place = placeShape.safeParse(claims).data;
    if (place?.digest !== sha256(canonical(data.evidence))) {
      throw new Broken("This line was altered; it does not match its signature.");
    }
    this.#id ??= place.pack;
    if (place.pack !== this.#id) throw new Broken("This line is from another pack.");
    if (place.part < this.#parts) throw new Broken("This line is repeated.");
    if (place.part > this.#parts) {
      const where = this.#parts === 0 ? "before it" : `between line ${this.#partLine} and it`;
      throw new Broken(`A signed line is missing ${where}, or this one was moved.`);
    }
    const last = this.#summary.entries;
    if (place.after !== last) {
      const problem = `It must follow entry ${place.after}, but follows entry ${last}`;
      throw new Broken(`${problem}; an entry is missing, or this line was moved.`);
    }
    this.#parts++;
    this.#partLine = line;
    const part = partShape.safeParse(data.evidence).data;
    if (!part) throw new Broken("This line is in a format that this release cannot read.");
    return part;
  }
}

function isSigned(value: unknown): value is JsonObject {
  return isJsonObject(value) && ("evidence" in value || "signature" in value);
}
