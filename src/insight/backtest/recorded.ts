import { realPaths } from "../../files/real-path.ts";
import type { Call } from "../../policy/call.ts";
import { writtenPaths } from "../../policy/paths.ts";
import type { Policy } from "../../policy/policy.ts";

/** A call to replay. Without `attested`, its facts and user count as the host's own. */
export interface RecordedCall extends Partial<Call> {
  tool: string;
  args: Call["args"];
  /** Epoch milliseconds. */
  at?: number | undefined;
  /** If it asks, nobody approves it, so it takes nothing from a cap. */
  declined?: boolean | undefined;
}

export const defaultCaller = { tenant: "default", agent: "agent" } as const;

/** Makes recorded calls whole. Paths that came with none are resolved on this machine. */
export function callReader(policy: Policy, protect: readonly string[] = []) {
  const own = [...policy.files, ...protect];
  const resolved = new Map<string, string[]>();
  const resolve = (written: string) => {
    if (resolved.size > 10_000) resolved.clear();
    const real = resolved.get(written) ?? realPaths(written, ".");
    resolved.set(written, real);
    return real;
  };
  return (recorded: RecordedCall): Call => {
    const { args, facts, paths, protectedPaths } = recorded;
    const tool = policy.tools.get(recorded.tool);
    const written = tool ? writtenPaths(tool, args, facts) : [];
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
      paths:
        written.length > 0
          ? new Map(written.map((path) => [path, paths?.get(path) ?? resolve(path)]))
          : undefined,
      protectedPaths: protectedPaths ? [...own, ...protectedPaths] : own,
    };
  };
}
