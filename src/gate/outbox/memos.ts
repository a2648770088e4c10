import type { Queries } from "../../store/database.ts";

/** Short-lived numbers that all nodes share: a pause, a flood's count, a request already seen. */
export class Memos {
  readonly #queries: Queries;

  constructor(queries: Queries) {
    this.#queries = queries;
  }

  async read(name: string): Promise<number | undefined> {
    const sql = "SELECT value FROM outbox_memos WHERE name = ?";
    return (await this.#queries.all<{ value: number }>(sql, [name]))[0]?.value;
  }

  /** Never lowers the value, so that the order of two nodes' writes does not matter. */
  async raise(name: string, value: number, expiresAt: number): Promise<void> {
    await this.#queries.all(
      `INSERT INTO outbox_memos (name, value, expires_at) VALUES (?, ?, ?)
     ON CONFLICT (name) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at
     WHERE outbox_memos.value < excluded.value`,
      [name, value, expiresAt],
    );
  }

  /** Returns how often it has been counted, this time included. */
  async count(name: string, expiresAt: number): Promise<number> {
    const [row] = await this.#queries.all<{ value: number }>(
      `INSERT INTO outbox_memos (name, value, expires_at) VALUES (?, 1, ?)
     ON CONFLICT (name) DO UPDATE SET value = outbox_memos.value + 1 RETURNING value`,
      [name, expiresAt],
    );
    return row?.value ?? Infinity;
  }

  async drop(name: string): Promise<void> {
    await this.#queries.all("DELETE FROM outbox_memos WHERE name = ?", [name]);
  }
}
