import { hash } from "node:crypto";
import type { Json } from "../../json/value.ts";
import type { Origins } from "../call.ts";
import type { Policy, Tool } from "../policy.ts";
import type { Scalar } from "../rule.ts";
import { type Key, linkKey, scalarKeys, textOf, vouchedKeys } from "./keys.ts";
import { findLinks } from "./links.ts";
import { structureOf, USER, valuesAt } from "./returns.ts";
import { piecesOf, TOUCHES_WORD, wordsOf } from "./words.ts";

export const limits = {
  idleMs: 24 * 3_600_000,
  /** The newest are kept, of the user's messages and of their words and signs. */
  messages: 1000,
  pieces: 40_000,
  /** Later ones are not vouched for. */
  vouched: 10_000,
  /** The newest are kept, to tell a reviewer where a value was seen. They never decide. */
  results: 100,
  wordsOfResult: 8000,
  /** How much of one message or result is read. */
  characters: 200_000,
  tools: 500,
};

/** The width of one hash. Nobody can search for a collision without the key. */
const WIDTH = 8;
/** A vouched value's hash is followed by the number of its source. */
const SOURCE_WIDTH = 3;

/** All but the hashes of words and values. Never changed in place. */
export interface RunState {
  /** The digests of the user's messages. */
  heard: string;
  /** The tools that have started. */
  started: readonly string[];
  /** Tools may have started that `started` lacks. */
  tainted?: true | undefined;
  /** Some of `started` are known only from `toolsSeen`. */
  sawOutside?: true | undefined;
  /** Something that the user said, or that a tool vouched for, is not remembered. */
  lost?: true | undefined;
  /** Each is a tool, a name and its paths, as JSON. */
  sources: readonly string[];
  vouched: number;
  results: number;
  /** Some words of results are not remembered. */
  skimmed?: true | undefined;
}

export const newRun: RunState = { heard: "", started: [], sources: [], vouched: 0, results: 0 };

/** Where the hashes are kept, in pieces of bounded size so that a call reads and writes few. */
export interface Parts {
  get(name: string): string | undefined;
  set(name: string, hashes: string): void;
}

export interface Source {
  name: string;
  /** Absent for the user. */
  tool?: string | undefined;
}

function* placesOf(hashes: string, wanted: string, width: number): Iterable<number> {
  for (let at = hashes.indexOf(wanted); at >= 0; at = hashes.indexOf(wanted, at + 1)) {
    if (at % width === 0) yield at;
  }
}

function has(hashes: string, wanted: string, width = WIDTH): boolean {
  for (const _ of placesOf(hashes, wanted, width)) return true;
  return false;
}

/** A word that the limit cuts in two was never said. */
function beginningOf(text: string): string {
  if (text.length <= limits.characters) return text;
  return text.slice(0, Math.max(0, text.lastIndexOf(" ", limits.characters)));
}

/** Not recursive, because JSON that came as text can be of any depth. */
function textIn(result: Json): string {
  const texts: string[] = [];
  const left = [result];
  for (let value = left.pop(); value !== undefined; value = left.pop()) {
    if (typeof value !== "object") texts.push(String(value));
    else {
      const parts = Array.isArray(value) ? value : Object.entries(value ?? {});
      for (const part of parts.toReversed()) left.push(part);
    }
  }
  return texts.join(" ");
}

const sourceOf = (tool: Tool | undefined, name: string) =>
  JSON.stringify([tool?.name, name, tool?.returns.vouches.get(name)]);

/** What one run has been told and has read, as hashes under a key of its own. */
export class RunMemory {
  state: RunState;
  readonly #parts: Parts;
  readonly #key: string;

  constructor(state: RunState, parts: Parts, key: string) {
    this.state = state;
    this.#parts = parts;
    this.#key = key;
  }

  /** Adds the user's messages. One that was heard before costs only its digest. */
  hear(messages: readonly string[]): void {
    const fresh = this.#unheard(messages.slice(-limits.messages));
    if (fresh.size === 0) return;
    let [added, characters, isWhole] = ["", 0, true];
    // The newest come first, so that no work goes into what would be forgotten at once.
    for (const [digest, message] of [...fresh].reverse()) {
      if (added.length >= limits.pieces * WIDTH || characters > 2 * limits.characters) {
        isWhole = false;
        break;
      }
      const text = beginningOf(message);
      const links = findLinks(text);
      // The digest parts one message from the next, so that no value spans two.
      added =
        this.#hashAll([...links.found.map(linkKey), ...piecesOf(text).pieces]) + digest + added;
      characters += text.length;
      isWhole &&= text === message && links.complete;
    }
    const said = (this.#parts.get("said") ?? "") + added;
    const kept = said.slice(-limits.pieces * WIDTH);
    this.#parts.set("said", kept);
    const heard = this.state.heard + [...fresh.keys()].join("");
    this.#change({ heard: heard.slice(-limits.messages * WIDTH) });
    if (kept !== said || !isWhole) this.#change({ lost: true });
  }

  /** By digest. The newest counts again if its words are forgotten, since the user may repeat it. */
  #unheard(messages: readonly string[]): Map<string, string> {
    const { heard, lost } = this.state;
    const entries = messages.flatMap((message, at) => {
      const digest = this.#hash(`message ${message}`);
      const known = lost && at === messages.length - 1 ? (this.#parts.get("said") ?? "") : heard;
      return message.trim() === "" || has(known, digest) ? [] : [[digest, message] as const];
    });
    return new Map(entries);
  }

  /** Tools that started outside the run's own calls, so that no action shows them. */
  saw(tools: readonly string[]): void {
    const before = this.state;
    for (const tool of tools) this.start(tool);
    if (this.state !== before) this.#change({ sawOutside: true });
  }

  start(tool: string): void {
    const { started, tainted } = this.state;
    if (tainted || started.includes(tool)) return;
    this.#change(
      started.length < limits.tools ? { started: [...started, tool] } : { tainted: true },
    );
  }

  /** Takes in the result of a call that succeeded. `tool` is undefined if it is not declared. */
  learn(name: string, tool: Tool | undefined, given: Json): void {
    const result = structureOf(given);
    for (const [source, paths] of tool?.returns.vouches ?? []) {
      const values = [...new Set(valuesAt(result, paths))];
      if (values.length > limits.vouched) this.#change({ lost: true });
      this.#vouch(sourceOf(tool, source), values.slice(0, limits.vouched));
    }
    const text = textIn(result);
    const words = [...wordsOf(beginningOf(text))];
    if (words.length === 0 && text.length <= limits.characters) return;
    const { results } = this.state;
    const hashes = words.slice(0, limits.wordsOfResult).map((word) => this.#hash(word));
    this.#parts.set(`seen ${results % limits.results}`, `${hashes.join("")} ${name}`);
    this.#change({ results: results + 1 });
    const isCut = words.length > limits.wordsOfResult || text.length > limits.characters;
    if (isCut || results >= limits.results) this.#change({ skimmed: true });
  }

  /** The model has read a result that the gate was not shown. */
  miss(): void {
    if (!this.state.skimmed) this.#change({ skimmed: true });
  }

  originsUnder(policy: Policy): Origins {
    const { heard, started, tainted, lost } = this.state;
    const unknown = heard === "" || tainted === true;
    const returns = started.map((name) => policy.tools.get(name)?.returns);
    return {
      untrusted: unknown || returns.some((each) => !each?.trusted),
      private: unknown || returns.some((each) => each?.private ?? true),
      complete: heard !== "" && !lost,
      sourcesOf: (key) => this.sourcesOf(key, policy).map(({ name }) => name),
    };
  }

  /** A source counts only while the policy still vouches for the same paths. */
  sourcesOf(key: Key, policy: Policy): Source[] {
    const found: Source[] = this.#wasSaid(key) ? [{ name: USER }] : [];
    if (this.state.vouched === 0) return found;
    const wanted = this.#hash(key);
    const bucket = this.#parts.get(`vouched ${wanted[0]}`) ?? "";
    for (const at of placesOf(bucket, wanted, WIDTH + SOURCE_WIDTH)) {
      const number = Number.parseInt(bucket.slice(at + WIDTH, at + WIDTH + SOURCE_WIDTH), 36);
      const source = this.state.sources[number] ?? "[]";
      const [tool = "", name = ""]: string[] = JSON.parse(source);
      if (source === sourceOf(policy.tools.get(tool), name)) found.push({ name, tool });
    }
    return found;
  }

  /** The tool whose result was the first, of those remembered, to hold all the words of the text. */
  firstSeen(text: string): string | undefined {
    const wanted = [...wordsOf(text)].map((word) => this.#hash(word));
    const { results } = this.state;
    let first: string | undefined;
    // All are asked for even after a find, so that a store can fetch them together.
    for (let n = Math.max(0, results - limits.results); n < results && wanted.length > 0; n++) {
      const seen = this.#parts.get(`seen ${n % limits.results}`) ?? "";
      if (first === undefined && wanted.every((word) => has(seen, word))) {
        first = seen.slice(seen.indexOf(" ") + 1);
      }
    }
    return first;
  }

  /** Whether any of these names was said, vouched for or seen. */
  mentions(names: readonly string[]): boolean {
    const isVouched = (hash: string) =>
      has(this.#parts.get(`vouched ${hash[0]}`) ?? "", hash, WIDTH + SOURCE_WIDTH);
    return names.some(
      (name) =>
        scalarKeys(name).some((key) => this.#wasSaid(key) || isVouched(this.#hash(key))) ||
        this.firstSeen(name) !== undefined,
    );
  }

  #wasSaid(key: Key): boolean {
    if (this.state.heard === "") return false;
    const said = this.#parts.get("said") ?? "";
    if (key.startsWith("link")) return has(said, this.#hash(key));
    const { pieces, words, endsInWord } = piecesOf(textOf(key));
    if (words === 0) return false;
    const wanted = this.#hashAll(pieces);
    for (const at of placesOf(said, wanted, WIDTH)) {
      // `rm *` does not stand whole in `rm *.log`.
      if (endsInWord || !said.startsWith(this.#hash(TOUCHES_WORD), at + wanted.length)) return true;
    }
    return false;
  }

  #vouch(source: string, values: readonly Scalar[]): void {
    let { sources, vouched, lost } = this.state;
    if (values.length === 0 || (lost && vouched >= limits.vouched)) return;
    if (!sources.includes(source)) sources = [...sources, source];
    const number = sources.indexOf(source).toString(36).padStart(SOURCE_WIDTH, "0");
    const changed = new Map<string, string>();
    for (const key of values.flatMap(vouchedKeys)) {
      const entry = this.#hash(key) + number;
      const name = `vouched ${entry[0]}`;
      const bucket = changed.get(name) ?? this.#parts.get(name) ?? "";
      if (has(bucket, entry, WIDTH + SOURCE_WIDTH)) continue;
      if (vouched >= limits.vouched) lost = true;
      else {
        changed.set(name, bucket + entry);
        vouched++;
      }
    }
    for (const [name, bucket] of changed) this.#parts.set(name, bucket);
    this.#change({ sources, vouched, lost });
  }

  #change(changes: Partial<RunState>): void {
    this.state = { ...this.state, ...changes };
  }

  /** The key has a fixed length and the hash is cut short, so this is as good as an HMAC. */
  #hash(text: string): string {
    return hash("sha256", this.#key + text, "base64url").slice(0, WIDTH);
  }

  #hashAll(pieces: readonly string[]): string {
    const hashes = new Map([...new Set(pieces)].map((piece) => [piece, this.#hash(piece)]));
    return pieces.map((piece) => hashes.get(piece)).join("");
  }
}
