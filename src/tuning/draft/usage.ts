import type { ActionRecord } from "../../actions/record.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import { soundsSecret } from "../../policy/compile/warnings.ts";
import { readSql } from "../../policy/sql/read-sql.ts";

/** A model can make up any number of names, and a policy must stay readable. */
const MOST_PLACES = 200;
const DEEPEST = 4;

/** Budgets and limits are drawn from a tool's latest calls. */
const MOST_KEPT = 20_000;

/** Parsing is slow beside the rest, and this many texts show what an argument holds. */
const MOST_PARSED = 50;
const LIKE_SQL = /^\s*(?:select|with|insert|update|delete|create|alter|explain)\b/i;

export type JsonType = "string" | "number" | "boolean" | "object" | "array";

/** What stood at one place in a tool's arguments. It keeps no value. */
export class Shape {
  /** How often a value other than null stood here. */
  count = 0;
  readonly types = new Set<JsonType>();
  readonly members = new Map<string, Shape>();
  items: Shape | undefined;
  /** Every number here could be an amount: not negative, and in whole cents. */
  couldBeMoney = true;
  #statements = 0;

  add(value: Json, room: { left: number }, depth = 0): void {
    if (value === null) return;
    this.count++;
    this.types.add(Array.isArray(value) ? "array" : (typeof value as JsonType));
    if (typeof value === "number") this.couldBeMoney &&= /^\d{1,12}(?:\.\d\d?)?$/.test(`${value}`);
    if (depth === 1 && this.count <= MOST_PARSED && typeof value === "string") {
      if (LIKE_SQL.test(value) && readSql(value)?.tables.length) this.#statements++;
    }
    if (depth >= DEEPEST) return;
    for (const item of Array.isArray(value) ? value : []) {
      this.items ??= new Shape();
      this.items.add(item, room, depth + 1);
    }
    for (const [name, inner] of isJsonObject(value) ? Object.entries(value) : []) {
      // Further down, a key may itself be a personal value, as in a map by address.
      const isWanted =
        depth === 0 || name === "amount" || soundsSecret(name) || typeof inner === "object";
      if (!this.members.has(name) && isWanted && room.left-- > 0)
        this.members.set(name, new Shape());
      this.members.get(name)?.add(inner, room, depth + 1);
    }
  }

  /** Most of the first texts here were statements on a table. */
  get isSql(): boolean {
    return this.type === "string" && this.#statements * 2 > Math.min(this.count, MOST_PARSED);
  }

  get type(): JsonType | undefined {
    return this.types.size === 1 ? [...this.types][0] : undefined;
  }
}

/** One call that succeeded, and that nobody objected to. */
export type SoundCall = Pick<ActionRecord, "tenant" | "agent" | "run" | "args" | "createdAt">;

/** What the history shows of one tool. */
export class Usage {
  calls = 0;
  /** Calls that a person rejected, edited, stopped or marked as an incident. */
  objections = 0;
  readonly args = new Shape();
  readonly sound: SoundCall[] = [];
  /** The latest that its host sent. */
  schema: ActionRecord["schema"];
  readonly #room = { left: MOST_PLACES };

  add(action: ActionRecord): void {
    const { tenant, agent, run, args, createdAt, state, revision, stoppedAt, incidentAt } = action;
    this.calls++;
    this.schema = action.schema ?? this.schema;
    this.args.add(args, this.#room);
    if (state === "rejected" || revision > 1 || (stoppedAt ?? incidentAt) !== undefined) {
      this.objections++;
    } else if (state === "succeeded") {
      const kept = this.sound.push({ tenant, agent, run, args, createdAt });
      if (kept > MOST_KEPT * 1.1) this.sound.splice(0, kept - MOST_KEPT);
    }
  }
}
