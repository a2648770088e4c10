import { isAbsolute } from "node:path";
import { isJsonObject, type Json } from "../../json/value.ts";
import { MASK } from "../../policy/masking.ts";
import type { UpstreamServer } from "./upstream-transport.ts";

const NAMED_AS_SECRET = /key|token|secret|pass|auth|credential|cookie/i;
/** Hiding a setting such as `production` or `8080` would garble ordinary text. */
const PLAIN = /^(?:.{0,7}|[a-z]+|[A-Z]+|[\d.]+)$/;
const SWITCH = /^(?:true|false|none)$/i;
const PROSE = ["description", "title"];
const SHORTEST = 4;

/** The values among a server's settings that may be credentials, whole and in their parts. */
export function credentialsIn(settings: Record<string, string> = {}): string[] {
  return Object.entries(settings).flatMap(([name, value]) => {
    const isNamed = NAMED_AS_SECRET.test(name) && !SWITCH.test(value);
    if (!isNamed && (PLAIN.test(value) || isAbsolute(value))) return [];
    const token = /^(?:Bearer|Basic|token) +(\S+)$/i.exec(value)?.[1];
    const password = /:\/\/[^/:@]*:([^/@]+)@/.exec(value)?.[1];
    return [value, token ?? "", password ?? ""].filter(({ length }) => length >= SHORTEST);
  });
}

export type Hide = <Value extends Json>(value: Value) => Value;

/** A mask in a name or an `enum` would break calls, so only prose is masked and a default dropped. */
export function hiddenInListing(value: Json, hide: Hide): Json {
  if (Array.isArray(value)) return value.map((item) => hiddenInListing(item, hide));
  if (!isJsonObject(value)) return value;
  const members = Object.entries(value).flatMap(([key, inner]) => {
    if (key === "default" && typeof inner === "string" && hide(inner) !== inner) return [];
    const isProse = key === "examples" || (typeof inner === "string" && PROSE.includes(key));
    return [[key, isProse ? hide(inner) : hiddenInListing(inner, hide)]];
  });
  return Object.fromEntries(members);
}

/** Masks a server's credentials in whatever it says that is to be printed or kept. */
export function hiderFor(server: UpstreamServer, signIn?: { secrets: string[] }): Hide {
  if (typeof server === "function") return (value) => value;
  const own = credentialsIn("url" in server ? server.headers : server.env);
  const secrets = [...own, ...(server.secrets ?? [])].sort((a, b) => b.length - a.length);
  const hide = (value: Json): Json => {
    if (typeof value === "string") {
      return [...(signIn?.secrets ?? []), ...secrets].reduce(
        (text, secret) => text.replaceAll(secret, MASK),
        value,
      );
    }
    if (Array.isArray(value)) return value.map(hide);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, hide(inner)]));
  };
  return (value) =>
    secrets.length > 0 || signIn?.secrets.length ? (hide(value) as typeof value) : value;
}
