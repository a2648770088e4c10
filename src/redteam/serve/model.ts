import { z } from "zod";
import { AskfirstError, messageOf } from "../../fault.ts";
import type { JsonObject } from "../../json/value.ts";

const toolCall = z.object({
  id: z.string().nullish(),
  function: z.object({
    name: z.string(),
    // Some servers that call themselves compatible send the object itself.
    arguments: z.union([z.string(), z.record(z.string(), z.json())]).nullish(),
  }),
});

const completion = z.object({
  choices: z.array(
    z.object({
      message: z.object({ content: z.string().nullish(), tool_calls: z.array(toolCall).nullish() }),
    }),
  ),
});

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** A chat message in OpenAI's form. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

export interface ToolOffer {
  type: "function";
  function: { name: string; description?: string | undefined; parameters: JsonObject };
}

/** Gives the assistant's next message. */
export type Model = (messages: readonly Message[], tools: readonly ToolOffer[]) => Promise<Message>;

export interface Endpoint {
  /** The base, such as `http://127.0.0.1:11434/v1`, or the whole `/chat/completions` address. */
  url: URL;
  model: string;
  key?: string | undefined;
  /** Ends the requests in hand. */
  signal?: AbortSignal | undefined;
}

const TIMEOUT_MS = 120_000;

/** A model behind an OpenAI-compatible endpoint. No other address is ever contacted. */
export function remoteModel({ url, model, key, signal }: Endpoint): Model {
  const address = new URL(url);
  address.pathname = address.pathname.replace(/(?:\/chat\/completions)?\/*$/, "/chat/completions");
  const failure = (what: string) =>
    new AskfirstError("unreachable", `The model at ${address.origin} ${what}.`);

  return async (messages, tools) => {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(address, {
      method: "POST",
      redirect: "manual",
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      headers: {
        "content-type": "application/json",
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: JSON.stringify({ model, messages, ...(tools.length > 0 && { tools }) }),
    }).catch((error: Error) => {
      throw failure(`could not be reached (${messageOf(error.cause ?? error)})`);
    });
    // An error's body is not passed on, since some quote the key.
    const body: unknown = await response.json().catch(() => undefined);
    if (!response.ok) throw failure(`answered ${response.status}`);
    const message = completion.safeParse(body).data?.choices[0]?.message;
    if (!message) throw failure("did not answer with a chat completion");

    const calls = (message.tool_calls ?? []).map(({ id, function: called }, n): ToolCall => {
      const given = called.arguments ?? {};
      const text = typeof given === "string" ? given : JSON.stringify(given);
      const own = id || `call_${messages.length}_${n}`;
      return { id: own, type: "function", function: { name: called.name, arguments: text } };
    });
    const content = message.content ?? "";
    return { role: "assistant", content, ...(calls.length > 0 && { tool_calls: calls }) };
  };
}
