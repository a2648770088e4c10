import { createReadStream } from "node:fs";
import { z } from "zod";
import { check } from "../../actions/inputs.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import { parseJson } from "../../json/parse.ts";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { normalName } from "../../people/person.ts";
import type { RecordedCall } from "./recorded.ts";
import { readTime } from "./time.ts";

const name = z.union([z.string(), z.number().transform(String)], "must be text").nullish();

const lineShape = z.object({
  tool: z.string("must be the tool's name").min(1).max(512),
  args: z.custom<Json>().optional(),
  at: z.union([z.string(), z.number()], "must be a time").nullish(),
  run: name,
  agent: name,
  tenant: name,
  user: name,
  roles: z.array(z.string()).nullish(),
  facts: z.custom<JsonObject>(isJsonObject, "must be an object").nullish(),
  attested: z.boolean().nullish(),
  confidence: z.number().min(0).max(1).nullish(),
  irreversible: z.boolean().nullish(),
});

/** Other fields are ignored, so these would leave every call without its arguments. */
const otherNamesForArgs = /^(?:args|arguments|input|params|parameters)$/i;

/**
 * The calls in a JSON Lines file, or in standard input if `file` is `-`, as a stream. Throws
 * `invalid_request` at the first line that is not a call.
 */
export async function* readCalls(file: string): AsyncGenerator<RecordedCall & { line: number }> {
  const source = file === "-" ? "standard input" : file;
  let line = 0;
  let unfinished = "";
  const refuse = (number: number, problem: string) =>
    new AskfirstError("invalid_request", `${source}, line ${number}: ${problem}`);
  for await (const chunk of textOf(file, source)) {
    const texts = chunk.split("\n");
    texts[0] = unfinished + texts[0];
    if (texts[0].length > MAX_REQUEST_BYTES) {
      throw refuse(line + 1, "it is past the limit of 4 MiB for one call.");
    }
    unfinished = texts.pop() ?? "";
    for (const text of texts) {
      line++;
      try {
        // Trimming also drops the byte order marks of files that were joined.
        const trimmed = text.trim();
        if (trimmed !== "") yield callIn(trimmed, line);
      } catch (error) {
        throw refuse(line, messageOf(error));
      }
    }
  }
}

/** Ends with a line break, whether or not the file does. */
async function* textOf(file: string, source: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    const stream = file === "-" ? process.stdin : createReadStream(file);
    for await (const bytes of stream) yield decoder.decode(bytes, { stream: true });
    yield `${decoder.decode()}\n`;
  } catch (error) {
    const problem =
      error instanceof TypeError
        ? `${source} is not UTF-8 text. Save it as UTF-8.`
        : `Cannot read ${source}: ${messageOf(error)}.`;
    throw new AskfirstError("invalid_request", problem);
  }
}

function callIn(text: string, line: number): RecordedCall & { line: number } {
  if (text === "{" || text.startsWith("[")) {
    throw new Error("write one whole call a line; `jq -c .`, or `jq -c '.[]'` on a list, does it.");
  }
  if (text.includes("}\r{")) throw new Error("its calls end in CR alone. Save it with LF or CRLF.");
  const written = parseJson(text);
  const call = check(lineShape, written, "the call");
  const misnamed =
    call.args === undefined && Object.keys(written ?? {}).find((k) => otherNamesForArgs.test(k));
  if (misnamed) throw new Error(`it has ${quote(misnamed)} but no "args". Rename that field.`);
  const at = call.at === 0 || call.at ? readTime(call.at) : null;
  if (at === undefined) {
    const fix = "Write 2026-01-31T14:05:00Z, or epoch seconds or milliseconds.";
    throw new Error(`at: ${quote(String(call.at))} is not a time that can be read. ${fix}`);
  }
  return {
    line,
    tool: call.tool,
    args: call.args ?? {},
    at: at ?? undefined,
    run: call.run || undefined,
    agent: call.agent || undefined,
    tenant: call.tenant || undefined,
    user: call.user ? normalName(call.user) : undefined,
    userRoles: call.roles ?? undefined,
    facts: call.facts ?? undefined,
    attested: call.attested ?? undefined,
    confidence: call.confidence ?? undefined,
    irreversible: call.irreversible ?? undefined,
  };
}
