import { createHash } from "node:crypto";
import { RESOURCE_READ } from "../../policy/resources/name.ts";

/** MCP allows more, but the models' own APIs take only these characters, and only so many. */
const LONGEST_NAME = 64;
const UNFIT = /[^\w-]+/g;
const LONGEST_PREFIX = 32;
const SEPARATOR = "__";

/** What the names of a server's tools start with. It holds no separator, so it ends at the first. */
export function prefixOf(server: string): string {
  const fit = server.replace(UNFIT, "_").replace(/_+/g, "_").replace(/^_|_$/g, "");
  if (fit === server && fit !== "" && fit.length <= LONGEST_PREFIX) return server;
  return marked(fit || "server", server, LONGEST_PREFIX);
}

/** `SERVER__TOOL`. It depends on no other server or tool, so a policy's entry keeps its meaning. */
export function joinedName(server: string, tool: string): string {
  const whole = prefixOf(server) + SEPARATOR + tool;
  const fit = whole.replace(UNFIT, "_");
  return fit === whole && fit.length <= LONGEST_NAME ? whole : marked(fit, whole, LONGEST_NAME);
}

/** The name under which the policy judges a read of a server's resources. */
export function readerOn(server: string | undefined): string {
  return server === undefined ? RESOURCE_READ : prefixOf(server) + SEPARATOR + RESOURCE_READ;
}

export function prefixIn(name: string): string | undefined {
  const end = name.indexOf(SEPARATOR);
  return end < 0 ? undefined : name.slice(0, end);
}

/** A name that had to change ends in a digest of the original, which keeps it from any other. */
function marked(fit: string, original: string, longest: number): string {
  const mark = `-${createHash("sha256").update(original).digest("hex").slice(0, 8)}`;
  return fit.slice(0, longest - mark.length) + mark;
}
