import { ProtocolError, type Request } from "@modelcontextprotocol/server";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import type { Caller, Calls } from "./calls.ts";
import type { Front } from "./front.ts";
import { readerOn } from "./names.ts";
import { textOf } from "./replies.ts";

/** Of the range that JSON-RPC leaves to applications. A resource has no `isError`. */
const NOT_READ = -31001;

export const JUDGED_METHODS = ["resources/read", "resources/subscribe"];

/** Answers a read or a subscription as the call of a tool would be, with a refusal as an error. */
export async function answerResource(
  { method, params }: Request,
  caller: Caller,
  { front, calls }: { front: Front; calls: Calls },
): Promise<JsonObject> {
  const uri = params?.uri;
  const tool = await front.readerOf(String(uri));
  const subscribe = method === "resources/subscribe";
  const reply = await calls.answer(tool, { uri, subscribe }, caller);
  if (reply.resultType === "input_required") return reply;
  const result = resultIn(reply);
  if (!Array.isArray(result.contents)) return result;

  // A folder may answer with the files in it, and each of those is a read of its own.
  const isOther = (item: Json) => {
    const own = childOf(item, "uri");
    return typeof own === "string" && own !== uri && /^\s*file:/i.test(own);
  };
  const contents: Json[] = [];
  for (const item of result.contents) {
    contents.push(isOther(item) ? await judged(item, tool, caller, calls) : item);
  }
  return { ...result, contents };
}

/** A prompt may embed any resource of its server, and each of those is a read. */
export async function answerPrompt(
  request: Request,
  caller: Caller,
  { front, calls }: { front: Front; calls: Calls },
): Promise<JsonObject> {
  const result = await front.pass(request, caller);
  if (!Array.isArray(result.messages)) return result;
  const tool = readerOn(front.guardOf(String(request.params?.name)).upstream.name);
  async function checked(value: Json): Promise<Json> {
    if (typeof value !== "object" || value === null) return value;
    if (isJsonObject(value) && value.type === "resource") {
      return { ...value, resource: await judged(value.resource ?? null, tool, caller, calls) };
    }
    const members: [string, Json][] = [];
    for (const [key, inner] of Object.entries(value)) members.push([key, await checked(inner)]);
    return Array.isArray(value) ? members.map(([, inner]) => inner) : Object.fromEntries(members);
  }
  return { ...result, messages: await checked(result.messages) };
}

/** Contents that a server has already given or, if reading them does not pass, the reason. */
async function judged(item: Json, tool: string, caller: Caller, calls: Calls): Promise<Json> {
  const uri = childOf(item, "uri");
  const inHand = { ...caller, waitMs: 0, held() {}, retry: {}, answered: { contents: [item] } };
  const own = await calls.answer(tool, { uri }, inHand);
  return own.isError ? { uri: String(uri), mimeType: "text/plain", text: textOf(own) } : item;
}

/** The server's own result, without what makes it the reply to a tool call. */
function resultIn(reply: JsonObject): JsonObject {
  const { content: _, _meta, ...result } = reply;
  const { askfirst, ...own } = isJsonObject(_meta) ? _meta : {};
  if (reply.isError) throw new ProtocolError(NOT_READ, textOf(reply), { askfirst });
  return Object.keys(own).length > 0 ? { ...result, _meta: own } : result;
}
