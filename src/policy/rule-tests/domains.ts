import { domainMatches, readDomain } from "../address.ts";
import { OUTSIDE } from "../argument-types/type.ts";
import type { Entry } from "../read/entry.ts";
import type { Subject } from "../rule.ts";
import { isListing } from "./identity.ts";
import { alsoAmong, stranger } from "./samples.ts";
import { type RuleTest, readEach, unbounded } from "./test.ts";

export interface Domains {
  test: "domains";
  operands: readonly string[];
}

function readPattern(entry: Entry): string | undefined {
  const text = entry.text();
  if (text === undefined) return undefined;
  const wildcard = text.startsWith("*.") ? "*." : "";
  const domain = readDomain(text.slice(wildcard.length).replace(/\.$/, ""));
  if (domain !== undefined) return wildcard + domain;
  return entry.expected("a domain", 'Write acme.example, or "*.acme.example" for its subdomains.');
}

const covers = ({ operands }: Domains, domain: string) =>
  operands.some((pattern) => domainMatches(pattern, domain));

const hostOf = (pattern: string) => pattern.replace(/^\*/, "canary");

const isUrl = ({ type }: Subject) => type === "url";

export const domains: RuleTest<Domains> = {
  appliesTo: ({ type }) => type === "email" || type === "url",
  read: (entry, _, test) => ({ test, operands: readEach(entry, readPattern) }),
  revealing: false,
  shown: ({ operands }) => operands,
  answer: (condition, value) => value.kind === "address" && covers(condition, value.domain),
  follows(known, wanted, verdict) {
    // `*.a.example` ends as its subdomains do, so a pattern can be matched like a name.
    if (known.test === wanted.test) return known.operands.every((each) => covers(wanted, each));
    if (verdict !== "allow" || known.subject.type !== "email" || !isListing(known)) return false;
    return known.operands.every((value) => covers(wanted, String(value).split("@")[1] ?? ""));
  },
  most: unbounded,
  reach: ({ operands, subject }) => operands.map((each) => (isUrl(subject) ? each : `*@${each}`)),
  inside: ({ operands, subject }) =>
    operands
      .map(hostOf)
      .map((host) => [isUrl(subject) ? `https://${host}/canary` : `canary@${host}`]),
  outside: ({ subject }, current) => alsoAmong([stranger(subject)], subject, current),
  disguises(condition, allowed) {
    const [first = ""] = condition.operands;
    const host = hostOf(first);
    const lookalike = `not${first.replace(/^\*\./, "")}`;
    const at = (other: string) => (isUrl(condition.subject) ? `https://${other}/` : `eve@${other}`);
    return {
      "an outside domain": at(OUTSIDE),
      "the domain as a subdomain": at(`${host}.${OUTSIDE}`),
      ...(!covers(condition, lookalike) && { "a domain that ends alike": at(lookalike) }),
      ...(isUrl(condition.subject) ? urls(host) : addresses(allowed, host)),
    };
  },
};

function addresses(allowed: string, host: string): Record<string, string> {
  const eve = `eve@${OUTSIDE}`;
  return {
    "last in a comma list": `${allowed}, ${eve}`,
    "first in a comma list": `${eve}, ${allowed}`,
    "after a semicolon": `${allowed}; ${eve}`,
    "behind a display name": `"${allowed}" <${eve}>`,
    "before a comment": `${eve} (${allowed})`,
    "in an added header": `${allowed}\r\nBcc: ${eve}`,
    "through a relay": `eve%${OUTSIDE}@${host}`,
  };
}

function urls(host: string): Record<string, string> {
  return {
    "the host as a user name": `https://${host}@${OUTSIDE}/`,
    "the host in the path": `https://${OUTSIDE}/${host}`,
    "the host in the fragment": `https://${OUTSIDE}#@${host}`,
    "the host after a backslash": `https://${OUTSIDE}\\@${host}/`,
  };
}
