import { z } from "zod";
import { AskfirstError } from "../fault.ts";
import { MAX_DEPTH } from "../json/limits.ts";
import { type JsonLimits, parseJsonWithin } from "../json/parse.ts";
import { escapeHidden, quote } from "../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { type AuditEntry, payloadText } from "./entry.ts";

/** What an export shows of an entry's payload. */
export type Disclosure = { payload: string; salt: string } | "erased" | "withheld";

export interface AuditRecord {
  entry: AuditEntry;
  disclosure: Disclosure;
  /** Its line in an export, from 1. */
  line?: number;
}

/** A payload wraps arguments that may be at their own limit, and jq respells large numbers. */
const LINE_LIMITS: JsonLimits = {
  maxDepth: MAX_DEPTH * 2,
  maxValues: Infinity,
  exactIntegers: false,
};

// Strict, because a member that no hash covers could say anything in a log that verifies.
const lineShape = z.strictObject({
  tenant: z.string(),
  seq: z.int(),
  at: z.string().refine((at) => new Date(at).toJSON() === at),
  event: z.string(),
  action: z.string().nullable(),
  actor: z.string().nullable(),
  seal: z.string().nullable(),
  commitment: z.string(),
  prev: z.string(),
  hash: z.string(),
  salt: z.string().optional(),
  payload: z.union([z.custom<JsonObject>(isJsonObject), z.enum(["erased", "withheld"])]),
});

/** One line of an export, without its line ending. It is safe to print in a terminal. */
export function exportLine(entry: AuditEntry, disclosure: Disclosure): string {
  const { tenant, seq, event, action, actor, seal, commitment, prev, hash } = entry;
  const at = new Date(entry.at).toJSON();
  const story = JSON.stringify({ tenant, seq, at, event, action, actor }).slice(1, -1);
  const proof = JSON.stringify({ seal, commitment, prev, hash }).slice(1, -1);
  const shown =
    typeof disclosure === "string"
      ? `"payload":"${disclosure}"`
      : `"payload":${disclosure.payload},"salt":${JSON.stringify(disclosure.salt)}`;
  return escapeHidden(`{${story},${shown},${proof}}`);
}

/** Reads a line without checking any hash. Throws `invalid_json` or `too_deep`. */
export function parseExportLine(line: string): AuditRecord {
  return recordOf(parseLine(line));
}

export function parseLine(line: string): Json {
  return parseJsonWithin(line, LINE_LIMITS);
}

export function recordOf(line: Json): AuditRecord {
  const parsed = lineShape.safeParse(line);
  if (!parsed.success) throw notAnEntry(shapeProblem(parsed.error.issues[0]));
  const { tenant, seq, at, event, action, actor, seal, commitment, prev, hash } = parsed.data;
  return {
    entry: { tenant, seq, at: Date.parse(at), event, action, actor, seal, commitment, prev, hash },
    disclosure: disclosureOf(parsed.data),
  };
}

function disclosureOf({ payload, salt }: z.infer<typeof lineShape>): Disclosure {
  if (typeof payload === "string") {
    if (salt !== undefined) throw notAnEntry(`its payload is ${payload}, but it has a "salt"`);
    return payload;
  }
  if (salt === undefined) throw notAnEntry('it has a payload, but no "salt"');
  return { payload: payloadText(payload), salt };
}

function shapeProblem(issue: z.core.$ZodIssue | undefined): string {
  if (issue?.code === "unrecognized_keys") {
    return `it has the unknown member ${quote(String(issue.keys[0]))}`;
  }
  const member = issue?.path[0];
  if (member === undefined) return "it is not a JSON object";
  if (member === "at") return '"at" is not a time in the form 2026-01-31T09:30:00.000Z';
  return `"${String(member)}" is missing or has the wrong type`;
}

function notAnEntry(problem: string): AskfirstError {
  return new AskfirstError("invalid_json", `Not an audit entry: ${problem}.`);
}
