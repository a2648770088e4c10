import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MOST_BYTES = 4 * 1024 * 1024 - 1000;
const MOST_VALUES = 49_980;

const read = { class: "read", approvers: "lead" };
const schemaOf = (v: object) => ({ type: "object", properties: { v } });
const bounded = { calls: 1e9, per: "target", window: "1h" };

export const policy = {
  version: 1,
  budgets: { each: bounded },
  tools: {
    any: read,
    send: { ...read, args: { to: "list" }, target: "to", budgets: ["each"] },
    mail: { ...read, args: { to: "email" }, target: "to" },
    pattern: { ...read, schema: schemaOf({ pattern: "^(?=a)(a+)+$" }) },
    unique: { ...read, schema: schemaOf({ uniqueItems: true }) },
    cel: {
      ...read,
      args: { v: "list" },
      rules: [{ if: { cel: "args.v.exists(a, args.v.exists(b, a < b))" }, then: "block" }],
    },
    matches: {
      ...read,
      args: { v: "string" },
      rules: [{ if: { "args.v": { matches: "(?s).*a.{20}b.*c" } }, then: "block" }],
    },
    shell: { ...read, args: { command: "shell" } },
    files: { ...read, args: { "paths[]": "path" } },
  },
};

/** What one key sends again and again, over this many connections. */
export interface Flood {
  name: string;
  connections: number;
  /** A proposal, made from a number that no other has. */
  call?: (n: number) => object;
  /** Calls that are proposed and claimed first, whose ids `path` gets. */
  before?: { count: number; call: (n: number) => object };
  /** A GET, or with `body` a POST. */
  path?: (id: string) => string;
  body?: object;
  /** Event streams that stay open meanwhile. */
  streams?: number;
  /** Sent in place of the key. */
  credential?: string;
}

const times = <Item>(length: number, item: (n: number) => Item) =>
  Array.from({ length }, (_, n) => item(n));
const any = (args: object) => ({ tool: "any", args });
const shell = (command: string) => ({ tool: "shell", args: { command } });
const text = (n: number) => any({ n, v: "x".repeat(MOST_BYTES) });
const keys = (n: number) =>
  any(
    Object.fromEntries(
      times(MOST_VALUES, (k) => [`${(k * 7919) % 50_021}-${n}`.padEnd(70, "k"), k]),
    ),
  );
const lists = (n: number) => any({ n, v: times(MOST_VALUES, () => []) });
const marks = "\u0301\u0316".repeat(15);
const coinTosses = (length: number) =>
  times(length, () => (Math.random() < 0.5 ? "a" : "b")).join("");

/** The worst that is known under each limit. `folder` gets files for globs and searches to find. */
export function floods(folder: string): Flood[] {
  const deep = join(folder, ...times(40, () => "d"));
  mkdirSync(deep, { recursive: true });
  for (let n = 0; n < 4900; n++) writeFileSync(join(folder, `${"a".repeat(200)}${n}`), "");
  const proposing = (name: string, call: (n: number) => object, connections = 8): Flood => ({
    name,
    call,
    connections,
  });
  const on = (name: string, call: (n: number) => object, path: (id: string) => string): Flood => ({
    name,
    path,
    before: { count: 4, call },
    connections: 200,
  });
  return [
    proposing("Small calls", (n) => any({ n }), 500),
    proposing("Calls of 278 kB", (n) => any({ n, v: times(2780, () => "x".repeat(97)) }), 22),
    proposing("4 MiB of text", text),
    proposing("50,000 keys in 4 MiB", keys),
    proposing("50,000 empty lists", lists, 64),
    proposing("10,000 targets, each with a budget", (n) => ({
      tool: "send",
      args: { to: times(10_000, (k) => `${n}-${k}`.padEnd(99, "t")) },
    })),
    proposing("Targets full of combining marks", (n) => ({
      tool: "send",
      args: { to: times(2000, (k) => `${n}-${k}${marks}a${marks}a${marks}`.slice(0, 99)) },
    })),
    proposing("Targets that grow eighteenfold", (n) => ({
      tool: "send",
      args: { to: times(24, (k) => `${n}-${k}${"\uFDFA".repeat(450)}`) },
    })),
    proposing("10,000 recipients", (n) => ({
      tool: "mail",
      args: { to: times(10_000, (k) => `Ana <a${n}-${k}@example.com>`) },
    })),
    proposing(
      "A user's name of nested comments",
      (n) => ({ ...any({ n }), user: `<${"(".repeat(510)}` }),
      64,
    ),
    proposing(
      "A pattern that backtracks",
      (n) => ({ tool: "pattern", args: { v: `${"a".repeat(60)}!${n}` } }),
      64,
    ),
    proposing("`uniqueItems` on 25,000 objects", (n) => ({
      tool: "unique",
      args: { v: times(24_990, (k) => ({ k: k + n })) },
    })),
    proposing("A host's schema of 12,000 patterns", (n) => ({
      ...any({}),
      schema: { properties: { ...times(12_000, (k) => ({ pattern: `^a{999}${n}-${k}` })) } },
    })),
    proposing("Nested CEL loops", (n) => ({
      tool: "cel",
      args: { v: times(MOST_VALUES, () => n) },
    })),
    proposing("`matches` on 4 MiB", () => ({
      tool: "matches",
      args: { v: coinTosses(MOST_BYTES) },
    })),
    proposing(
      "A shell line of 100,000 characters",
      (n) => shell(`echo ${n}${";a|b".repeat(24_000)}`),
      64,
    ),
    proposing(
      "Nested shell substitutions",
      (n) => shell(`echo ${n} ${"$(a ".repeat(15_000)}${")".repeat(15_000)}`),
      64,
    ),
    proposing(
      "Nested shell expansions",
      (n) => shell(`echo ${n} ${`\${a:-`.repeat(16_000)}${"}".repeat(16_000)}`),
      64,
    ),
    proposing(
      "Shell lines just quick enough to read",
      (n) => shell(`cat ${n} ${"{1..999} ".repeat(4)}`),
      64,
    ),
    proposing(
      "Shell globs",
      (n) => shell(`cat ${times(400, (k) => `${folder}/*a*a*b${n}${k}`).join(" ")}`),
      64,
    ),
    proposing(
      "Shell searches",
      (n) => shell(times(300, (k) => `grep -r --include='*a*a*b${k}' ${n} ${folder}`).join(";")),
      64,
    ),
    proposing("10,000 deep paths", (n) => ({
      tool: "files",
      args: { paths: times(10_000, (k) => `${deep}/${n}-${k}`) },
    })),
    proposing("Paths of 4,000 characters", (n) => ({
      tool: "files",
      args: { paths: times(1000, (k) => `${folder}/${"d/../".repeat(780)}${n}-${k}`) },
    })),
    on("Lists of the largest actions", keys, () => "/v1/actions?limit=200"),
    {
      ...on("Lists of the densest actions", lists, () => "/v1/actions?limit=200"),
      before: { count: 12, call: lists },
    },
    on("Reads of the largest actions", keys, (id) => `/v1/actions/${id}`),
    {
      ...on("Heartbeats of the largest actions", keys, (id) => `/v1/actions/${id}/heartbeat`),
      body: { attempt: "mine" },
    },
    { ...proposing("100 streams of the largest actions", keys, 2), streams: 100 },
    { name: "A wrong key", connections: 500, path: () => "/v1/actions", credential: "wrong" },
  ];
}
