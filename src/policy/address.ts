import { domainToASCII, domainToUnicode } from "node:url";
import emailAddresses from "email-addresses";
import { normalForm } from "./target.ts";

export interface Mailbox {
  /** In normal form, without its display name. */
  address: string;
  domain: string;
}

const plainAddress = /^[\w+-]+(?:\.[\w+-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)*$/i;

const plainName = /^[\p{L}\d '-]*<([^<>]+)>$/u;

/** The full grammar is slow, so all the values of one argument share a bound on text that needs it. */
export class ParsingQuota {
  left = 2000;
}

/** A host name in lower-case ASCII. Undefined if it reaches that form only by being rewritten. */
export function readDomain(text: string): string | undefined {
  const written = text.toLowerCase();
  if (/^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/.test(written)) return written;
  const ascii = domainToASCII(written);
  const faithful = /^[a-z\d-]+(?:\.[a-z\d-]+)*$/.test(ascii) && domainToUnicode(ascii) === written;
  return faithful ? ascii : undefined;
}

/** Every mailbox in an RFC 5322 address list. Undefined if mail software could disagree on it. */
export function readMailboxes(text: string, quota = new ParsingQuota()): Mailbox[] | undefined {
  if (/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(text)) return undefined;
  if (text.trim() === "") return [];
  const parts = splitAddresses(text, quota);
  const mailboxes: Mailbox[] = [];
  for (const { local, domain: written } of parts ?? []) {
    const domain = readDomain(written);
    const name = normalForm(local);
    // A relay may forward `eve%outside@inside` or `outside!eve@inside` to the outside.
    if (domain === undefined || /[@%!,;<>\s]/.test(name)) return undefined;
    mailboxes.push({ address: `${name}@${domain}`, domain });
  }
  return parts && mailboxes;
}

/** The addresses that lenient mail software might find in text that cannot be read. */
export function guessAddresses(text: string): string[] {
  return text.split(/[^\w.+@-]+/).filter(isPlain);
}

function isPlain(text: string): boolean {
  return text.length <= 320 && plainAddress.test(text);
}

function splitAddresses(
  text: string,
  quota: ParsingQuota,
): { local: string; domain: string }[] | undefined {
  const pieces = text.split(",").map((piece) => plainName.exec(piece.trim())?.[1] ?? piece.trim());
  if (pieces.every(isPlain)) {
    return pieces.map((piece) => {
      const at = piece.indexOf("@");
      return { local: piece.slice(0, at), domain: piece.slice(at + 1) };
    });
  }
  quota.left -= text.length;
  // Comments nest, and the parser recurses into each.
  if (quota.left < 0 || /\([^)]*\(/.test(text) || text.split("(").length > 50) {
    return undefined;
  }
  // The parser drops the route of `<@outside:ana@inside>`, which an old relay would follow.
  if (/^[^<]*<.*:/.test(text)) return undefined;
  return emailAddresses
    .parseAddressList({ input: text, rfc6532: true })
    ?.flatMap((entry) => (entry.type === "group" ? entry.addresses : [entry]));
}

/** A web URL and its host. Undefined for other schemes, and where URL parsers disagree. */
export function readUrl(text: string): { href: string; domain: string } | undefined {
  const authority = /^(?:https?|wss?|ftp):\/\/([^/?#]+)/i.exec(text)?.[1];
  if (authority === undefined || /[\\\s\p{Cf}]|@.*@/u.test(authority) || /\p{Cc}/u.test(text)) {
    return undefined;
  }
  if (!URL.canParse(text)) return undefined;
  const { href, hostname } = new URL(text);
  return { href, domain: hostname.replace(/\.$/, "") };
}

/** `*.acme.example` covers every subdomain and not `acme.example` itself. */
export function domainMatches(pattern: string, domain: string): boolean {
  return pattern.startsWith("*.") ? domain.endsWith(pattern.slice(1)) : domain === pattern;
}
