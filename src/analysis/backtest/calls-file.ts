import { z } from "zod";
import { check } from "../../actions/inputs.ts";
import { badInput, messageOf } from "../../fault.ts";
import { linesOf, nameOf } from "../../files/lines.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import { parseJson } from "../../json/parse.ts";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { normalName } from "../../people/person.ts";
import { readTime } from "../../policy/time.ts";
import type { RecordedCall } from "./recorded.ts";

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
  request: z.union([z.string(), z.array(z.string())], "must be text, or a list of texts").nullish(),
  toolsSeen: z.array(z.string()).nullish(),
  result: z.custom<Json>().optional(),
});

/** Other fields are ignored, so these would leave every call without its arguments. */
const otherNamesForArgs = /^(?:args|arguments|input|params|parameters)$/i;

/**
 * The calls in a JSON Lines file, or in standard input if `file` is `-`, as a stream. Throws
 * `invalid_request` at the first line that is not a call.
 */
export async function* readCalls(file: string): AsyncGenerator<RecordedCall & { line: number }> {
  for await (const { text, line } of linesOf(file, MAX_REQUEST_BYTES)) {
    try {
      yield callIn(text, line);
    } catch (error) {
      throw badInput(`${nameOf(file)}, line ${line}: ${messageOf(error)}`);
    }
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
  const time = call.at === 0 || call.at ? readTime(call.at) : undefined;
  if (time && !("at" in time)) {
    const { cause = "is not a time that can be read" } = time;
    const fix = "Write 2026-01-31T14:05:00Z, or epoch seconds or milliseconds.";
    throw new Error(`at: ${quote(String(call.at))} ${cause}. ${fix}`);
  }
  return {
    line,
    tool: call.tool,
    args: call.args ?? {},
    at: time?.at,
    run: call.run || undefined,
    agent: call.agent || undefined,
    tenant: call.tenant || undefined,
    user: call.user ? normalName(call.user) : undefined,
    userRoles: call.roles ?? undefined,
    facts: call.facts ?? undefined,
    attested: call.attested ?? undefined,
    confidence: call.confidence ?? undefined,
    irreversible: call.irreversible ?? undefined,
    request: call.request ?? undefined,
    toolsSeen: call.toolsSeen ?? undefined,
    result: call.result,
  };
}
