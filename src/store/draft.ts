import type { Draft, Freeze, Hold, IdempotencyKey, NewEntry } from "../actions/draft.ts";
import type { RunPart } from "../actions/origins.ts";
import type { Pulse } from "../actions/pulse.ts";
import type { ActionRecord } from "../actions/record.ts";
import { hasSecrets } from "../actions/secrets.ts";
import type { StandingApproval } from "../actions/standing/record.ts";
import { isOpen, type State } from "../actions/state.ts";
import type { ChainHead } from "../audit/entry.ts";
import type { Sealer } from "../grants/sealer.ts";
import type { Credential } from "../people/credential.ts";
import type { PersonRecord } from "../people/person.ts";
import type { Tool } from "../policy/policy.ts";
import { HOLDERS, OPEN_IN_RUN } from "./actions.ts";
import type { StoredEntry } from "./audit-log.ts";
import { Chain, type WhenToWrite } from "./chain.ts";
import { type ClockRecord, windowOf } from "./clock.ts";
import { Collection, type Shape, type Write } from "./collection.ts";
import { Counters } from "./counters.ts";
import type { Row, Statement, Table, Transaction } from "./database.ts";
import { type Due, peekDue } from "./due.ts";
import { eraseTraces } from "./erasure.ts";
import { IdempotencyKeys } from "./idempotency-keys.ts";
import { Journal } from "./journal.ts";
import type { BatchRows, LastCommits } from "./last-commit.ts";
import { LooseRows } from "./loose-rows.ts";
import { outboxWrite } from "./outbox.ts";
import { dropHashes, partId, runPartShape, TOOLS_STARTED } from "./run-memory.ts";
import { sealedForm, unsealed } from "./sealing.ts";
import { type Settings, settingsTable } from "./settings.ts";
import { actionShape, credentialShape, freezeShape, holdShape, personShape } from "./shapes.ts";
import { standingShape } from "./standing.ts";
import { IN_STATE_ON_TARGET, newTargetRows, targetIndex } from "./target-index.ts";

export interface DraftScope {
  tenant: string;
  now: number;
  lastCommits: LastCommits;
  /** The keyed hash by which a target or recipient is found. */
  subjectHashOf(subject: string): string;
  /** As the action's own policy declares it. */
  toolOf(action: ActionRecord): Tool | undefined;
  sealer: Sealer;
}

/** A stored row that a batch may read although its commands do not name it. */
export type SharedRow = { counter: string; window: number } | { person: string };

export interface Committed {
  entries: StoredEntry[];
  rows: BatchRows;
}

/** A tenant's stored state under one batch's changes. Nothing is written until `commit`. */
export class StoreDraft implements Draft {
  readonly tx: Transaction;
  /** The people from whom this batch takes roles, or whom it removes. */
  readonly lostRoles: { person: string; roles: string[]; removed: boolean }[] = [];
  readonly #scope: DraftScope;
  readonly #journal = new Journal();
  readonly #chain: Chain;
  readonly #counters: Counters;
  readonly #collections = new Map<unknown, { write(): Write }>();
  readonly #idempotencyKeys: IdempotencyKeys;
  readonly #settings = new Map<string, unknown>();
  readonly #rows = new LooseRows(this.#journal);
  readonly #statements: Statement[] = [];
  readonly #lastTouches: (() => void)[] = [];

  constructor(tx: Transaction, scope: DraftScope) {
    this.tx = tx;
    this.#scope = scope;
    this.#chain = new Chain(tx, scope.tenant, this.#journal);
    this.#counters = new Counters(
      tx,
      (window) => windowOf(this.clock, scope.now, window),
      this.#journal,
    );
    this.#idempotencyKeys = new IdempotencyKeys(tx, this.#journal);
    for (const { name, value } of tx.peek("SELECT name, value FROM settings", [])) {
      this.#settings.set(String(name), JSON.parse(String(value)));
    }
    this.#open(actionShape, (action) => unsealed(scope.sealer, action));
  }

  get head(): ChainHead {
    return this.#chain.head;
  }

  get nextSeq(): number {
    return this.#chain.nextSeq;
  }

  get clock(): ClockRecord | undefined {
    return this.#chain.clock;
  }

  putClock(clock: ClockRecord, when: WhenToWrite): void {
    this.#chain.putClock(clock, when);
  }

  collection<Item>(shape: Shape<Item>): Collection<Item> {
    const known = this.#collections.get(shape) as Collection<Item> | undefined;
    return known ?? this.#open(shape);
  }

  action(id: string): ActionRecord | undefined {
    return this.collection(actionShape).get(id);
  }

  cachedPulse(id: string): Pulse | undefined {
    if (this.collection(actionShape).isChanged(id)) return undefined;
    return this.#scope.lastCommits.at(this.#scope.tenant, this.head.hash)?.pulses.get(id);
  }

  due(): Due {
    return peekDue(this.tx, this.#scope, (id) => this.action(id));
  }

  idempotencyKey(key: string): IdempotencyKey | undefined {
    return this.#idempotencyKeys.get(key);
  }

  openWithIdentity(identity: string): ActionRecord | undefined {
    return this.collection(actionShape).where("identity", identity)[0];
  }

  waitingOnTargets(agent: string, marks: readonly string[]): ActionRecord[] {
    return this.#onTargets(["pending", "approved"], agent, marks);
  }

  rejectedOnTargets(agent: string, marks: readonly string[]): ActionRecord[] {
    return this.#onTargets(["rejected"], agent, marks);
  }

  openInRun(agent: string, run: string): ActionRecord[] {
    return this.#actionsAmong(
      this.tx.peek(OPEN_IN_RUN, [this.#scope.tenant, run]),
      (action) => isOpen(action.state) && action.agent === agent && action.run === run,
    );
  }

  holdersOf(action: string): string[] {
    return this.tx.peek(HOLDERS, [action]).map(({ actor }) => String(actor));
  }

  runPart(run: string, name: string): RunPart | undefined {
    return this.collection(runPartShape).get(partId(run, name));
  }

  toolsStartedIn(agent: string, run: string): string[] {
    const stored = this.tx.peek(TOOLS_STARTED, [this.#scope.tenant, run, agent]);
    const claimed = this.#actionsAmong(
      [],
      (one) => !!one.claim && one.agent === agent && one.run === run,
    );
    return [...stored, ...claimed].map(({ tool }) => String(tool));
  }

  pendingCount(agent: string): number {
    return this.#counters.pending(this.#scope.tenant, agent);
  }

  usage(counter: string, window: number): number {
    return this.#counters.usage(counter, window);
  }

  holdsOn(scope: string): Hold[] {
    return this.#holdsWhere("scope", scope);
  }

  holdsWithId(id: string): Hold[] {
    return this.#holdsWhere("id", id);
  }

  freezes(): Freeze[] {
    return this.collection(freezeShape).where("tenant", this.#scope.tenant);
  }

  standing(): StandingApproval[] {
    return this.#standingWhere("tenant", this.#scope.tenant);
  }

  standingIn(scope: string): StandingApproval[] {
    return this.#standingWhere("scope", scope);
  }

  people(): PersonRecord[] {
    const all = this.collection(personShape).where("tenant", this.#scope.tenant);
    return all.filter(({ removed }) => !removed);
  }

  person(id: string): PersonRecord | undefined {
    return this.collection(personShape).get(id);
  }

  personByEmail(email: string): PersonRecord | undefined {
    return this.collection(personShape).where("email", email)[0];
  }

  credential(id: string): Credential | undefined {
    return this.collection(credentialShape).get(id);
  }

  credentialsOf(person: string): Credential[] {
    return this.collection(credentialShape).where("person", person);
  }

  setting<Name extends keyof Settings>(name: Name): Settings[Name] | undefined {
    return this.#settings.get(name) as Settings[Name] | undefined;
  }

  note(note: NewEntry): void {
    this.#chain.add(note);
  }

  putAction(action: ActionRecord, note: NewEntry): void {
    const before = this.action(action.id);
    this.#counters.follow(before, action);
    for (const row of newTargetRows(before, action, this.#scope.subjectHashOf))
      this.putRow(targetIndex, row);
    const mayHaveSecrets = !before || (before.sealed ?? action.sealed) !== undefined;
    const tool = mayHaveSecrets ? this.#scope.toolOf(action) : undefined;
    const { item, form } = hasSecrets(tool)
      ? sealedForm(action, before, { tool, sealer: this.#scope.sealer })
      : { item: action, form: undefined };
    this.#chain.add(note, this.collection(actionShape).put(item, form));
  }

  putErased(action: ActionRecord, note: NewEntry): void {
    for (const statement of eraseTraces(action.id, this.nextSeq)) this.execute(statement);
    this.putAction(action, note);
  }

  putIdempotencyKey(entry: IdempotencyKey): void {
    this.#idempotencyKeys.put(entry);
  }

  putRunPart(part: RunPart): void {
    this.collection(runPartShape).put(part);
  }

  dropRunParts(run: string): void {
    this.execute(dropHashes(run));
  }

  putHolds(holds: readonly Hold[], note: NewEntry): void {
    for (const hold of holds) this.collection(holdShape).put(hold);
    this.note(note);
  }

  dropHolds(holds: readonly Hold[], note: NewEntry): void {
    for (const hold of holds) this.collection(holdShape).remove(hold);
    this.note(note);
  }

  putStanding(approval: StandingApproval, note: NewEntry): void {
    this.collection(standingShape).put(approval);
    this.note(note);
  }

  dropStanding(approval: StandingApproval, note: NewEntry): void {
    this.collection(standingShape).remove(approval);
    this.note(note);
  }

  putFreeze(freeze: Freeze, note: NewEntry): void {
    this.collection(freezeShape).put(freeze);
    this.note(note);
  }

  dropFreeze(freeze: Freeze, note: NewEntry): void {
    this.collection(freezeShape).remove(freeze);
    this.note(note);
  }

  putPerson(person: PersonRecord, note: NewEntry): void {
    const before = this.person(person.id);
    const roles = before?.roles.filter((role) => !person.roles.includes(role)) ?? [];
    const removed = before !== undefined && !before.removed && person.removed === true;
    if (removed || roles.length > 0) {
      this.#journal.push(this.lostRoles, { person: person.id, roles, removed });
    }
    this.collection(personShape).put(person);
    this.note(note);
  }

  putCredential(credential: Credential, note: NewEntry): void {
    this.collection(credentialShape).put(credential);
    this.note(note);
  }

  putSetting<Name extends keyof Settings>(name: Name, value: Settings[Name], note: NewEntry): void {
    this.#journal.set(this.#settings, name, value);
    this.putRow(settingsTable, { name, value: JSON.stringify(value) });
    this.note(note);
  }

  /** For a row that no command reads back. It goes with a note that the caller takes. */
  putRow(table: Table, row: Row): void {
    this.#rows.put(table, row);
  }

  /** Runs after all of the batch's rows are written. It goes with a note that the caller takes. */
  execute(statement: Statement): void {
    this.#journal.push(this.#statements, statement);
  }

  /** Costly work that completes what is to be written. It is done only for the run that commits. */
  atCommit(work: () => void): void {
    this.#journal.push(this.#lastTouches, work);
  }

  keep(): void {
    this.#journal.keep();
  }

  rollBack(): void {
    this.#journal.rollBack();
  }

  shared(): SharedRow[] {
    const people = this.collection(personShape).present("id");
    return [...people.map((person) => ({ person })), ...this.#counters.found];
  }

  /** Writes the batch and returns its entries, unless it was built on reads still to be loaded. */
  async commit(): Promise<Committed | undefined> {
    this.#counters.read();
    if (await this.tx.load()) return undefined;
    for (const work of this.#lastTouches) work();
    // The heaviest rows go first, so that PostgreSQL writes them while the chain is hashed.
    await this.#write([...this.#collections.values()].map((collection) => collection.write()));
    const chain = this.#chain.seal(this.#scope.now);
    await this.#write([
      this.#idempotencyKeys.write(),
      ...this.#rows.writes(),
      ...this.#counters.writes(),
      ...chain.writes,
      outboxWrite(this.setting("channels"), chain.entries, (id) => this.action(id)),
    ]);
    for (const { sql, params } of this.#statements) await this.tx.all(sql, params);
    const rows = {
      from: this.head.hash,
      to: chain.entries.at(-1)?.hash ?? this.head.hash,
      actions: this.collection(actionShape),
      ranStatements: this.#statements.length > 0,
    };
    return { entries: chain.entries, rows };
  }

  #open<Item>(shape: Shape<Item>, revive?: (item: Item) => Item): Collection<Item> {
    const source = { tx: this.tx, tenant: this.#scope.tenant, journal: this.#journal };
    const collection = new Collection(shape, source, revive);
    this.#collections.set(shape, collection);
    return collection;
  }

  async #write(writes: readonly Write[]): Promise<void> {
    for (const { table, put, remove } of writes) {
      if (remove?.length) await this.tx.remove(table, remove);
      if (put.length > 0) await this.tx.put(table, put);
    }
  }

  #onTargets(states: readonly State[], agent: string, marks: readonly string[]): ActionRecord[] {
    const { tenant } = this.#scope;
    const rows = states.flatMap((state) =>
      marks.flatMap((mark) => this.tx.peek(IN_STATE_ON_TARGET, [mark, tenant, state, state])),
    );
    const wanted = new Set(marks);
    return this.#actionsAmong(
      rows,
      (action) =>
        states.includes(action.state) &&
        action.agent === agent &&
        (action.marks.some((mark) => wanted.has(mark)) || wanted.has(action.fingerprint)),
    );
  }

  /** Those that match, of the stored actions with these ids and of all that the batch changed. */
  #actionsAmong(rows: readonly Row[], matches: (action: ActionRecord) => boolean): ActionRecord[] {
    const ids = new Set(rows.map(({ id }) => String(id)));
    const stored = [...ids].flatMap((id) => this.action(id) ?? []);
    return this.collection(actionShape).merged(stored.filter(matches), matches);
  }

  #standingWhere(column: string, value: string): StandingApproval[] {
    const approvals = this.collection(standingShape).where(column, value);
    return approvals.filter(({ expiresAt }) => expiresAt > this.#scope.now);
  }

  #holdsWhere(column: string, value: string): Hold[] {
    const holds = this.collection(holdShape).where(column, value);
    return holds.filter((hold) => hold.expiresAt > this.#scope.now);
  }
}
