import { type Checkpoint, signCheckpoint, verifyCheckpoint } from "../audit/checkpoint.ts";
import { type AuditRecord, exportLine } from "../audit/export-line.ts";
import {
  type ChainFailure,
  type ChainReport,
  type TenantReport,
  verifyChain,
} from "../audit/verify.ts";
import { messageOf } from "../fault.ts";
import type { Jwks } from "../grants/signing-key.ts";
import { quote } from "../json/quote.ts";
import { type Actor, DEFAULT_TENANT, operator } from "../people/actor.ts";
import { findDisagreement } from "../store/agreement.ts";
import { readEntries, readHead, readTenants } from "../store/audit-log.ts";
import type { Core } from "./core.ts";
import { disclosureOf, wholeOf } from "./privacy/disclosure.ts";

export interface Audit {
  tenants(): Promise<string[]>;
  /**
   * One JSON line an entry, of one tenant or all. A payload that may hold personal data is withheld
   * unless asked for, and one tenant's export withholds what names another.
   */
  export(options?: {
    tenant?: string | undefined;
    personal?: boolean | undefined;
  }): AsyncIterable<string>;
  /** Signs the chain's present head. Keep it away from the store, or it proves nothing. */
  checkpoint(tenant?: string): Promise<string>;
  /** Checks each chain, and that every action's row agrees with it. */
  verify(options?: {
    tenant?: string | undefined;
    /** What `checkpoint` returned earlier. One that this gate's keys did not sign fails the check. */
    checkpoints?: readonly string[] | undefined;
  }): Promise<ChainReport>;
}

/** Takes checkpoints whose signatures the caller has verified, against keys of its own choice. */
export interface CoreAudit extends Omit<Audit, "verify"> {
  /** `by` is whom the log names for taking personal data; the operator if left out. */
  export(options?: Parameters<Audit["export"]>[0], by?: Actor): AsyncIterable<string>;
  verify(options?: {
    tenant?: string | undefined;
    checkpoints?: readonly Checkpoint[] | undefined;
  }): Promise<ChainReport>;
}

export function publicAudit(audit: CoreAudit, jwks: () => Jwks): Audit {
  return {
    ...audit,
    export: (options) => audit.export(options),
    async verify({ tenant, checkpoints: tokens = [] } = {}) {
      const checkpoints: Checkpoint[] = [];
      try {
        for (const token of tokens) checkpoints.push(await verifyCheckpoint(token.trim(), jwks()));
      } catch (error) {
        return { ok: false, message: messageOf(error) };
      }
      const own = checkpoints.filter((each) => each.tenant === (tenant ?? each.tenant));
      return audit.verify({ tenant, checkpoints: own });
    },
  };
}

export function auditOf(core: Core): CoreAudit {
  const { database, keyring, now, policies } = core;

  /** Written before the first line is given, so that no personal value leaves unrecorded. */
  function noteDisclosure(by: Actor): Promise<void> {
    return core.write({
      actor: by,
      name: "export",
      run: ({ draft, actor }) =>
        draft.note({ event: "audit.exported", actor, details: { personal: true } }),
    });
  }

  async function* records(tenant: string): AsyncGenerator<AuditRecord> {
    for await (const entry of readEntries(database, tenant)) {
      yield { entry, disclosure: wholeOf(entry) };
    }
  }

  async function verifyTenant(tenant: string, all: readonly Checkpoint[]): Promise<ChainReport> {
    const head = await readHead(database, tenant);
    const checkpoints = all.filter((checkpoint) => checkpoint.tenant === tenant);
    const report = await verifyChain(records(tenant), checkpoints);
    if (!report.ok) return report;
    const last = report.tenants[0]?.head.seq ?? 0;
    const problem = `the log ends at entry ${last}, but its head is at entry ${head.seq}`;
    const found =
      last < head.seq ? { seq: last + 1, problem } : await findDisagreement(database, tenant, head);
    if (!found) return report;
    const failure: ChainFailure = {
      ok: false,
      tenant,
      message: `Tenant ${quote(tenant)}: ${found.problem}.`,
    };
    return found.seq === undefined ? failure : { ...failure, seq: found.seq };
  }

  return {
    tenants: () => readTenants(database),

    async *export({ tenant, personal = false } = {}, by) {
      const audience = { personal, oneTenant: tenant !== undefined };
      for (const name of await core.records.tenants(tenant)) {
        if (personal) await noteDisclosure(by ?? operator(name, core.settings.channel));
        for await (const entry of readEntries(database, name)) {
          yield exportLine(entry, await disclosureOf(policies, entry, audience));
        }
      }
    },

    async checkpoint(tenant = DEFAULT_TENANT) {
      const head = await readHead(database, tenant);
      return signCheckpoint(tenant, head, now(), keyring.signingKey("checkpoint"));
    },

    async verify({ tenant, checkpoints = [] } = {}) {
      // A tenant that a checkpoint names is checked even if all trace of it is gone.
      const signed = checkpoints.map((checkpoint) => checkpoint.tenant);
      const isSigned = tenant !== undefined && signed.includes(tenant);
      const names = new Set([...(isSigned ? [] : await core.records.tenants(tenant)), ...signed]);
      const tenants: TenantReport[] = [];
      for (const name of names) {
        const report = await verifyTenant(name, checkpoints);
        if (!report.ok) return report;
        tenants.push(...report.tenants);
      }
      return { ok: true, tenants };
    },
  };
}
