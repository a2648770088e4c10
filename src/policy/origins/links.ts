import { createRequire } from "node:module";
import type { LinkifyIt } from "linkify-it";
import type { Json } from "../../json/value.ts";

/** Past any of these limits, some links may have been missed. */
export const MOST_LINKS = 200;
const LONGEST_LINK = 8192;
/** Of the stretches without white space that could hold a link. */
const MOST_SEARCHED = 100_000;

export interface Links {
  /** As written, each once. */
  found: string[];
  complete: boolean;
}

/** Names that no registry has, and that clients link or resolve all the same. */
const RESERVED_TLDS = ["example", "test", "invalid", "localhost", "local", "internal", "onion"];

const require = createRequire(import.meta.url);
let library: { finder: LinkifyIt; decode(text: string): string } | undefined;

/** Most processes never look for a link, and need not load these. */
function load() {
  if (library) return library;
  const linkify: typeof import("linkify-it") = require("linkify-it");
  const entities: typeof import("entities") = require("entities");
  const tlds = [...(require("tlds") as string[]), ...RESERVED_TLDS];
  const finder = new linkify.LinkifyIt({ fuzzyLink: true, fuzzyIP: true, fuzzyEmail: false, tlds });
  library = { finder, decode: entities.decodeHTMLAttribute };
  return library;
}

/** Starts that some client links although the library's stricter grammar does not. */
const SCHEME =
  /[a-z][a-z\d+]{0,30}:[/\\]{2}|(?<![a-z\d])(?:(?:https?|ftp|mailto|tel|sms|xmpp|magnet|javascript):(?=[^\s"'])|data:\w+\/|www\.(?=[\p{L}\d]))|(?<=[="'(])[/\\]{2}(?=[\p{L}\d[])|(?<![\w\\])\\\\(?=[a-z\d][\w.-]{1,252}\\\w)/giu;
const MAY_HOLD_LINK = /[.:]\S|[/\\]{2}/;
const MAILBOX =
  /(?<![\w.+'-])[\w.+'-]+@(?=[\p{L}\d-]+\.[\p{L}\d])(?:[\p{L}\d.-]+(?![\p{L}\d./?#:-]))?/gu;
/** What hides a bare host from the library when it stands right beside one. */
const CLUTTER = /[_:*~@`|^$+="'()[\]{}>,;]|\.{2,}|(?<![\p{L}\d-])[.-]+|[.-]+(?![\p{L}\d-])/gu;

/** Markup that says where a link ends. */
const closers: [before: RegExp, closer: RegExp][] = [
  [/[=:,[]"$/, /"/],
  [/='$/, /'/],
  [/\]\($/, /\)(?![^(]*\))/],
  [/\[$/, /\](?=\()/],
  [/<$/, />|\|(?=[^>]*(?:>|$))/],
];

const blank = (text: string) => " ".repeat(text.length);

function startsIn(stretch: string): number[] {
  const plain = stretch.replace(MAILBOX, blank).replace(CLUTTER, blank);
  // A host may hold an emoji or a Chinese word, or only touch one.
  const forms = new Set([plain, plain.replace(/[^ -~]/g, " ")]);
  const bare = [...forms].flatMap((form) => load().finder.match(form) ?? []);
  const matches = [...stretch.matchAll(SCHEME), ...bare];
  return matches.map(({ index }) => index).sort((a, b) => a - b);
}

/** Clients differ on where a link ends, so it is taken to be as long as any would make it. */
function linkAt(stretch: string, start: number): string {
  const before = stretch.slice(Math.max(0, start - 2), start);
  const [rest = ""] = stretch.slice(start).split("<", 1);
  const end = closers.find(([opener]) => opener.test(before))?.[1].exec(rest)?.index;
  if (end !== undefined) return rest.slice(0, end);
  const host = rest.includes("@") ? undefined : /^(?:\w+:\/\/)?[\w.-]+(?=[,;])/.exec(rest)?.[0];
  const link = host ?? rest;
  const bare = link.replace(/[.,;:!?*_~'"`)\]}>\p{Pf}。，、）]{1,4}$/u, "");
  const closesOwn = link[bare.length] === ")" && /\([^)]*$/.test(bare);
  return closesOwn ? `${bare})` : bare;
}

/** The text as it stands, and as a client that reads it as markup would show it. */
function readingsOf(written: string): string[] {
  const text = written.replaceAll("&amp;", "&");
  if (!/[^\t\r\n -~]|[&\\]/.test(text)) return [text];
  const shown = load()
    .decode(text)
    .replace(/\p{Default_Ignorable_Code_Point}|\\(?=[.:/])/gu, "")
    .replace(/(?<=[a-z\d])[。｡．](?=[a-z\d])/gi, ".")
    .replace(/[！-～]/g, (wide) => (/[，）]/.test(wide) ? wide : wide.normalize("NFKC")));
  return shown === text ? [text] : [text, shown];
}

function* textsIn(value: Json): Iterable<string> {
  if (typeof value === "string") yield value;
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (typeof value === "object") {
    for (const [key, item] of Object.entries(value ?? {})) yield* textsIn([key, item]);
  }
}

/** Every URL and bare host name in the text, at any depth. An email address is neither. */
export function findLinks(value: Json): Links {
  const found = new Set<string>();
  let searched = 0;
  for (const text of textsIn(value)) {
    for (const [stretch] of readingsOf(text)
      .join(" ")
      .matchAll(/[^ \t\r\n]{4,}/g)) {
      if (!MAY_HOLD_LINK.test(stretch)) continue;
      searched += stretch.length;
      if (stretch.length > LONGEST_LINK || searched > MOST_SEARCHED || found.size > MOST_LINKS) {
        return { found: [...found].slice(0, MOST_LINKS), complete: false };
      }
      let end = 0;
      for (const start of startsIn(stretch)) {
        if (start < end) continue;
        const link = linkAt(stretch, start);
        if (link !== "") found.add(link);
        end = start + link.length;
      }
    }
  }
  return { found: [...found].slice(0, MOST_LINKS), complete: found.size <= MOST_LINKS };
}

export function isLink(text: string): boolean {
  return text.length <= LONGEST_LINK && !/\s/.test(text) && startsIn(text)[0] === 0;
}

/** The form in which links are compared: whole, less the scheme, the host's case and a last slash. */
export function linkForm(link: string): string {
  return link
    .replace(/^(?:[a-z][a-z\d+]*:)?\/\//i, "")
    .replace(/^[^/?#@]+(?=[/?#]|$)/, (host) => host.toLowerCase())
    .replace(/\/$/, "");
}
