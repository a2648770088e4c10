import { quote } from "../json/quote.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { type ChainHead, emptyHead, entryHash, opensCommitment } from "./entry.ts";
import type { AuditRecord } from "./export-line.ts";
import { Signatures } from "./signatures.ts";

export interface TenantReport {
  tenant: string;
  entries: number;
  erased: number;
  withheld: number;
  head: ChainHead;
  /** The last `seq` that a checkpoint covers, or 0. Later entries only agree with each other. */
  checkpointed: number;
  /** Passkey assertions that are sound, and how many of them were matched to logged arguments. */
  signed?: { verified: number; withArguments: number };
}

export interface ChainFailure {
  ok: false;
  tenant?: string;
  seq?: number;
  line?: number;
  /** Complete on its own: it names the place too. */
  message: string;
}

export type ChainReport = { ok: true; tenants: TenantReport[] } | ChainFailure;

/**
 * Checks each tenant's records, in order from its first, against each other and against
 * checkpoints whose signatures the caller has verified. Stops at the first failure.
 */
export async function verifyChain(
  records: AsyncIterable<AuditRecord> | Iterable<AuditRecord>,
  checkpoints: readonly Checkpoint[],
): Promise<ChainReport> {
  const chains = new Map<string, Chain>();
  function chainOf(tenant: string): Chain {
    const chain = chains.get(tenant) ?? new Chain(tenant);
    chains.set(tenant, chain);
    return chain;
  }

  for (const checkpoint of checkpoints.toSorted((a, b) => b.seq - a.seq)) {
    // A checkpoint of an empty log is true of every log that grew from it.
    if (checkpoint.seq > 0) chainOf(checkpoint.tenant).checkpointsAhead.push(checkpoint);
  }
  for await (const record of records) {
    const chain = chainOf(record.entry.tenant);
    const failure =
      chain.follow(record) ??
      (chain.signatures.concerns(record) ? await chain.checkSignatures(record) : undefined);
    if (failure) return failure;
  }
  for (const chain of chains.values()) {
    const failure = chain.missingTail();
    if (failure) return failure;
  }
  const tenants = [...chains.values()].map((chain) => chain.report);
  return { ok: true, tenants: tenants.sort((a, b) => (a.tenant < b.tenant ? -1 : 1)) };
}

class Chain {
  readonly report: TenantReport;
  /** Highest `seq` first, so that the next one to meet is at the end. */
  readonly checkpointsAhead: Checkpoint[] = [];
  readonly signatures = new Signatures();

  constructor(tenant: string) {
    const head = emptyHead(tenant);
    this.report = { tenant, entries: 0, erased: 0, withheld: 0, head, checkpointed: 0 };
  }

  follow({ entry, disclosure, line }: AuditRecord): ChainFailure | undefined {
    const { seq, hash } = entry;
    const { head } = this.report;
    const next = head.seq + 1;
    if (entryHash(entry) !== hash) {
      return this.#failure(seq, line, `entry ${seq} was altered; it does not match its hash`);
    }
    if (seq > next) {
      const problem = `${entriesAre(next, seq - 1)} missing or out of order; found entry ${seq}`;
      return this.#failure(next, line, problem);
    }
    if (seq !== next) {
      const problem = `entry ${seq} is repeated or out of order; expected entry ${next}`;
      return this.#failure(seq, line, problem);
    }
    if (entry.prev !== head.hash) {
      const before = seq === 1 ? "the start of the chain" : `entry ${head.seq}`;
      const problem = `entry ${seq} does not follow from ${before}; the chain was rewritten here`;
      return this.#failure(seq, line, problem);
    }
    if (typeof disclosure === "string") {
      this.report[disclosure]++;
    } else if (!opensCommitment(entry, disclosure.payload, disclosure.salt)) {
      const problem = `the payload of entry ${seq} was altered; it does not match its commitment`;
      return this.#failure(seq, line, problem);
    }
    this.report.entries++;
    this.report.head = { seq, hash };
    return this.#meetCheckpoints(line);
  }

  async checkSignatures(record: AuditRecord): Promise<ChainFailure | undefined> {
    const { seq } = record.entry;
    const problem = await this.signatures.follow(record);
    if (this.signatures.count.verified > 0) this.report.signed = this.signatures.count;
    return problem ? this.#failure(seq, record.line, `entry ${seq} ${problem}`) : undefined;
  }

  missingTail(): ChainFailure | undefined {
    const [furthest] = this.checkpointsAhead;
    if (furthest === undefined) return undefined;
    const last = this.report.head.seq;
    const end = last === 0 ? "the log has none of its entries" : `the log ends at entry ${last}`;
    const problem =
      `${entriesAre(last + 1, furthest.seq)} missing; ${end}, ` +
      `but ${named(furthest)} reaches entry ${furthest.seq}`;
    return this.#failure(last + 1, undefined, problem);
  }

  #meetCheckpoints(line: number | undefined): ChainFailure | undefined {
    const { head, checkpointed } = this.report;
    while (this.checkpointsAhead.at(-1)?.seq === head.seq) {
      const checkpoint = this.checkpointsAhead.pop();
      if (checkpoint !== undefined && checkpoint.hash !== head.hash) {
        const problem =
          `entry ${head.seq} does not match ${named(checkpoint)}; the log was rewritten ` +
          `somewhere from entry ${checkpointed + 1} to entry ${head.seq}`;
        return this.#failure(head.seq, line, problem);
      }
      this.report.checkpointed = head.seq;
    }
    return undefined;
  }

  #failure(seq: number, line: number | undefined, problem: string): ChainFailure {
    const { tenant } = this.report;
    const found = `${quote(tenant)}: ${problem}.`;
    return line === undefined
      ? { ok: false, tenant, seq, message: `Tenant ${found}` }
      : { ok: false, tenant, seq, line, message: `Line ${line}, tenant ${found}` };
  }
}

function entriesAre(first: number, last: number): string {
  return first === last ? `entry ${first} is` : `entries ${first} to ${last} are`;
}

function named(checkpoint: Checkpoint): string {
  return `the checkpoint of ${new Date(checkpoint.at).toJSON()}`;
}
