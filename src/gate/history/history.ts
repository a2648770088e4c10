import type { ActionRecord } from "../../actions/record.ts";
import type { RecordedCall } from "../../analysis/backtest/recorded.ts";
import type { Keyring } from "../../grants/keyring.ts";
import { assess } from "../../policy/decide/assess.ts";
import { byLookup } from "../../policy/lookup.ts";
import type { Records } from "../records.ts";
import { pastOrigins } from "./past-origins.ts";

export interface HistoryOptions {
  /** Every tenant, one after another, if not given. */
  tenant?: string | undefined;
  /** Epoch milliseconds. */
  since?: number | undefined;
  /** Only the calls among this many of each tenant's latest log entries. */
  latest?: number | undefined;
  /** Also give the actions whose contents were erased. */
  erased?: boolean | undefined;
  /** Without the gate's keys, only the origins that a reviewer was told are known. */
  keyring?: Keyring | undefined;
}

/** The calls that agents proposed to a gate, before any edit, each with what came of it. */
export async function* readHistory(
  records: Records,
  { tenant, since = 0, latest = Infinity, erased = false, keyring }: HistoryOptions = {},
): AsyncGenerator<RecordedCall & { action: ActionRecord }> {
  for (const head of await records.heads()) {
    if (tenant !== undefined && head.tenant !== tenant) continue;
    const people = await records.people(head.tenant);
    const roles = new Map(people.map((person) => [person.email, person.roles]));
    const after = Math.max(0, head.seq - latest);
    for await (const action of records.actionsInOrder({ ...head, after }, since)) {
      // An erased action would count as an invalid call, and no agent proposed a drill or a change.
      if ((action.erasedAt !== undefined && !erased) || action.drill || action.change) continue;
      // So would one with a mask where its policy wants a number, an address or a pattern.
      if (action.sealed && action.class && !erased && !(await takesMasks(records, action)))
        continue;
      yield {
        action,
        tenant: action.tenant,
        agent: action.agent,
        tool: action.tool,
        args: action.originalArgs ?? action.args,
        run: action.run,
        user: action.user,
        userRoles: roles.get(action.user ?? ""),
        facts: action.facts,
        factsDropped: action.factsDropped,
        attested: action.attested,
        confidence: action.confidence,
        irreversible: action.irreversible,
        schema: action.schema,
        paths: action.paths && byLookup(action.paths),
        protectedPaths: action.protect,
        origins: pastOrigins(action, await records.policies.read(action.policy), keyring),
        at: action.createdAt,
        declined: ["rejected", "expired", "cancelled"].includes(action.state),
      };
    }
  }
}

async function takesMasks({ policies }: Records, action: ActionRecord): Promise<boolean> {
  const paths = action.paths && byLookup(action.paths);
  const call = { ...action, paths, origins: undefined, userRoles: [], protectedPaths: [] };
  return assess(await policies.read(action.policy), call).valid;
}
