import { AskfirstError } from "../fault.ts";
import type { JsonObject } from "../json/value.ts";
import { compilePolicy } from "../policy/compile/compile.ts";
import type { Policy } from "../policy/policy.ts";
import type { Queries, Row, Table, Transaction } from "./database.ts";
import { readSetting } from "./settings.ts";

export const policiesTable: Table = {
  name: "policies",
  key: ["hash"],
  fixed: [],
  changing: ["document"],
};

const DOCUMENT = "SELECT document FROM policies WHERE hash = ?";

export function noPolicy(): AskfirstError {
  return new AskfirstError("no_policy", 'The store has no policy. Run "askfirst policy apply".');
}

/** Every policy that was ever active, by hash. Each is compiled once in a process. */
export class Policies {
  readonly #compiled = new Map<string, Policy>();
  readonly #queries: Queries;

  constructor(queries: Queries) {
    this.#queries = queries;
  }

  remember(policy: Policy): void {
    this.#compiled.set(policy.hash, policy);
  }

  async active(): Promise<Policy> {
    const active = await readSetting(this.#queries, "policy");
    if (!active) throw noPolicy();
    return { ...(await this.read(active.hash)), files: active.files };
  }

  async read(hash: string): Promise<Policy> {
    return (
      this.#compiled.get(hash) ?? this.#compile(hash, await this.#queries.all(DOCUMENT, [hash]))
    );
  }

  peek(tx: Transaction, hash: string): Policy {
    return this.#compiled.get(hash) ?? this.#compile(hash, tx.peek(DOCUMENT, [hash]));
  }

  /** For a command that activates a policy which this process may never have met. */
  learn(hash: string, document: JsonObject): void {
    if (!this.#compiled.has(hash)) this.#compile(hash, [{ document: JSON.stringify(document) }]);
  }

  #compile(hash: string, [row]: readonly Row[]): Policy {
    const policy = row && compilePolicy(JSON.parse(String(row.document)));
    if (policy?.hash !== hash) {
      throw new AskfirstError("no_policy", `The stored policy ${hash} is missing or was altered.`);
    }
    this.remember(policy);
    return policy;
  }
}

/** The hashes of the stored policies that start so. */
export async function policiesStarting(queries: Queries, start: string): Promise<string[]> {
  const sql = "SELECT hash FROM policies WHERE hash LIKE ? ORDER BY hash LIMIT 10";
  return (await queries.all<{ hash: string }>(sql, [`${start}%`])).map(({ hash }) => hash);
}

/** Activations before an entry, the latest first, each with the entry that says who and why. */
export function readActivations(queries: Queries, before: number, limit: number) {
  const sql = `
    SELECT own.seq, own.at, own.payload, told.event AS told, told.payload AS attribution
    FROM audit AS own LEFT JOIN audit AS told
      ON told.tenant = own.tenant AND told.seq = own.seq + 1 AND told.event = 'policy.attributed'
    WHERE own.event = 'policy.activated' AND own.seq < ? ORDER BY own.seq DESC LIMIT ?`;
  type Texts = Record<"payload" | "told" | "attribution", string | null>;
  return queries.all<{ seq: number; at: number } & Texts>(sql, [before, limit]);
}
