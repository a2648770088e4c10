import type { Locale } from "../policy/locale.ts";

export const DEFAULT_TENANT = "default";

export const keyRoles = ["agent", "executor", "attest", "admin", "auditor"] as const;

export type KeyRole = (typeof keyRoles)[number];

/** The way by which a command arrived. */
export type Channel = "embedded" | "http" | "cli" | "console" | "slack" | "system";

interface Caller {
  /** Opaque, so that it may stand in the part of the audit log that is never erased. */
  id: string;
  tenant: string;
  name: string;
  roles: readonly string[];
  channel: Channel;
}

/** A program. Its name is the agent's identity, so a key can be replaced without losing it. */
export interface KeyActor extends Caller {
  kind: "key";
  /** The tools that it may execute; all of them if absent. */
  tools?: readonly string[] | undefined;
  /** It may execute only what it proposed itself. */
  ownOnly?: boolean | undefined;
  /** Why the operator makes, at once, a change that would wait for approval. */
  override?: string | undefined;
  /** The id of the person who is running the operator's command, if their token says so. */
  runBy?: string | undefined;
}

/** Someone who showed their own credential. Their name is their email address. */
export interface PersonActor extends Caller {
  kind: "person";
  locale?: Locale | undefined;
  timeZone?: string | undefined;
}

export type Actor = KeyActor | PersonActor;

/** Whoever can open the store. They administer it, but are no person and so never vote. */
export function operator(tenant: string, channel: Channel): KeyActor {
  return { kind: "key", id: "operator", tenant, name: "operator", roles: ["admin"], channel };
}

export function isOperator(actor: Actor): boolean {
  return actor.kind === "key" && actor.id === "operator";
}

/** The gate itself, when a deadline passes or one command settles other actions. */
export function system(tenant: string): KeyActor {
  return { kind: "key", id: "system", tenant, name: "askfirst", roles: [], channel: "system" };
}

/** A person's role that happens to be called `agent` or `executor` gives no key's rights. */
export function keyHas(actor: Actor, role: "agent" | "executor" | "attest"): boolean {
  return actor.kind === "key" && actor.roles.includes(role);
}

export function isAdmin(actor: Actor): boolean {
  return actor.roles.includes("admin");
}

export function seesTenant(actor: Actor): boolean {
  return isAdmin(actor) || actor.roles.includes("auditor");
}
