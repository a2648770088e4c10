import { AskfirstError } from "../fault.ts";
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

  #compile(hash: string, [row]: readonly Row[]): Policy {
    const policy = row && compilePolicy(JSON.parse(String(row.document)));
    if (policy?.hash !== hash) {
      throw new AskfirstError("no_policy", `The stored policy ${hash} is missing or was altered.`);
    }
    this.remember(policy);
    return policy;
  }
}
