import { lookUpIn } from "../../files/look-up.ts";
import type { Call } from "../../policy/call.ts";
import { lookUpAll, writtenIn } from "../../policy/decide/paths.ts";
import { byLookup, isSearchKey, keyOf, type Lookup } from "../../policy/lookup.ts";
import type { Policy } from "../../policy/policy.ts";

/** A call to replay. Without `attested`, its facts and user count as the host's own. */
export interface RecordedCall extends Partial<Call> {
  tool: string;
  args: Call["args"];
  /** Epoch milliseconds. */
  at?: number | undefined;
  /** If it asks, nobody approves it, so it takes nothing from a cap. */
  declined?: boolean | undefined;
  /** What the user said, and the tools whose output the model read elsewhere, as on a proposal. */
  request?: string | string[] | undefined;
  toolsSeen?: string[] | undefined;
  /** What it returned, if it succeeded. */
  result?: Call["args"] | undefined;
}

export const defaultCaller = { tenant: "default", agent: "agent" } as const;

/** Makes recorded calls whole. Paths that came with none are resolved on this machine. */
export function callReader(policy: Policy, protect: readonly string[] = []) {
  const own = [...policy.files, ...protect];
  const resolved = new Map<string, string[]>();
  const resolve = (lookup: Lookup) => {
    if (resolved.size > 10_000) resolved.clear();
    const place = { cwd: process.cwd(), isSecret: policy.isSecret, side: "host" } as const;
    const real = resolved.get(keyOf(lookup)) ?? lookUpIn(place)(lookup);
    resolved.set(keyOf(lookup), real);
    return real;
  };
  return (recorded: RecordedCall): Call => {
    const { args, facts, paths, protectedPaths } = recorded;
    const tool = policy.tools.get(recorded.tool);
    const answer = (lookup: Lookup) => paths?.get(keyOf(lookup))?.slice() ?? resolve(lookup);
    const searches = [...(paths ?? [])].filter(([key]) => isSearchKey(key));
    const found = [...byLookup(lookUpAll(writtenIn(tool, args, facts), answer)), ...searches];
    return {
      tenant: recorded.tenant ?? defaultCaller.tenant,
      agent: recorded.agent ?? defaultCaller.agent,
      tool: recorded.tool,
      args,
      run: recorded.run,
      user: recorded.user,
      userRoles: recorded.userRoles ?? [],
      facts,
      factsDropped: recorded.factsDropped,
      attested: recorded.attested ?? true,
      confidence: recorded.confidence,
      irreversible: recorded.irreversible,
      schema: recorded.schema,
      origins: recorded.origins,
      paths: found.length > 0 ? new Map(found) : undefined,
      protectedPaths: protectedPaths ? [...own, ...protectedPaths] : own,
    };
  };
}
