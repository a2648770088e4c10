import { z } from "zod";
import { type Checkpoint, verifyCheckpoint } from "../audit/checkpoint.ts";
import { type AuditRecord, parseExportLine } from "../audit/export-line.ts";
import { type ChainFailure, type ChainReport, verifyChain } from "../audit/verify.ts";
import { AskfirstError, badInput, messageOf } from "../fault.ts";
import type { Jwks } from "../grants/signing-key.ts";
import { MAX_REQUEST_BYTES } from "../json/limits.ts";
import { parseJson } from "../json/parse.ts";
import { linesOf, MEBI, textOf } from "./lines.ts";

/** Room for a payload that holds several requests with every character escaped. */
export const LONGEST_EXPORT_LINE = 32 * MAX_REQUEST_BYTES;

const COMPACT_JWS = /^[\w-]+\.[\w-]+\.[\w-]*$/;

const jwksShape = z.object({ keys: z.array(z.looseObject({})) });

export interface CheckpointFiles {
  /** Each holds one checkpoint a line. */
  checkpointFiles: readonly string[];
  /** A JWKS file. It is used instead of `keys` when both are given. */
  keysFile?: string | undefined;
  keys?: Jwks | undefined;
}

/**
 * Verifies an export offline, as a stream. A log or checkpoint that does not verify gives a report;
 * a file that cannot be read, or checkpoints without keys, throws `invalid_request`. `onRecord`
 * hears of each entry as it passes; only the report says that all is well.
 */
export async function verifyExport(
  file: string,
  options: CheckpointFiles,
  onRecord?: (record: AuditRecord) => void,
): Promise<ChainReport> {
  const read = await readCheckpoints(options);
  if (!read.ok) return read;
  let unreadable: ChainFailure | undefined;
  async function* records(): AsyncGenerator<AuditRecord> {
    for await (const { text, line } of linesOf(file, LONGEST_EXPORT_LINE)) {
      let record: AuditRecord;
      try {
        record = { ...parseExportLine(text), line };
      } catch (error) {
        unreadable = { ok: false, line, message: `Line ${line}: ${lineProblem(text, error)}` };
        return;
      }
      yield record;
      onRecord?.(record);
    }
  }
  const report = await verifyChain(records(), read.checkpoints);
  return unreadable ?? report;
}

function lineProblem(text: string, error: unknown): string {
  const isReformatted = text === "{" || text.startsWith("[");
  return isReformatted
    ? "An export holds one whole entry a line; `jq -c` (or `jq -c '.[]'` on an array) restores that."
    : messageOf(error);
}

/** Reads checkpoint files and verifies each signature, for `verifyChain`. */
export async function readCheckpoints(
  options: CheckpointFiles,
): Promise<{ ok: true; checkpoints: Checkpoint[] } | ChainFailure> {
  const keys = options.keysFile === undefined ? options.keys : await readJwks(options.keysFile);
  const checkpoints: Checkpoint[] = [];
  for (const file of options.checkpointFiles) {
    if (keys === undefined) {
      throw badInput("A checkpoint cannot be verified without the gate's public keys (--keys).");
    }
    const before = checkpoints.length;
    for await (const { text, line } of linesOf(file, LONGEST_EXPORT_LINE)) {
      if (!COMPACT_JWS.test(text)) {
        throw badInput(`${file}, line ${line}: expected one whole checkpoint token a line.`);
      }
      try {
        checkpoints.push(await verifyCheckpoint(text, keys));
      } catch (error) {
        return { ok: false, message: `${file}, line ${line}: ${messageOf(error)}` };
      }
    }
    // An emptied file must not quietly turn the check off.
    if (checkpoints.length === before) throw badInput(`${file} holds no checkpoint.`);
  }
  return { ok: true, checkpoints };
}

export async function readJwks(file: string): Promise<Jwks> {
  let text = "";
  for await (const chunk of textOf(file)) {
    text += chunk;
    if (text.length > MEBI) throw badInput(`${file} is past the limit of 1 MiB for a JWKS.`);
  }
  try {
    return jwksShape.parse(parseJson(text));
  } catch (error) {
    const problem =
      error instanceof AskfirstError ? error.message : 'It must be an object with a "keys" list.';
    throw badInput(`${file} is not a JWKS. ${problem}`);
  }
}
