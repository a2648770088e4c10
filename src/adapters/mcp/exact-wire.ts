import type { ChildProcess } from "node:child_process";
import { StringDecoder } from "node:string_decoder";
import type { Transport } from "@modelcontextprotocol/client";
import type { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readNumbers, withMarks, withoutMarks } from "./numbers.ts";

// The SDK's transports parse and write JSON themselves, so numbers are marked in the bytes that
// they read, and restored in those that they write.

/** Collects text, and gives it back in whole lines. */
class Lines {
  readonly #longest: number;
  #rest = "";

  constructor(longest = Infinity) {
    this.#longest = longest;
  }

  take(text: string): string[] {
    const lines = text.split("\n");
    lines[0] = this.#rest + lines[0];
    this.#rest = lines.pop() ?? "";
    if (this.#rest.length > this.#longest) throw new Error("The server's reply is too long.");
    return lines;
  }
}

interface StdioInside {
  _process?: ChildProcess;
  _readBuffer: { append(chunk: Buffer): void };
}

/** Changes the instance, because the SDK probes a subclass's protocol version in a worse way. */
export function exactStdio(transport: StdioClientTransport, longest: number): Transport {
  const inside = transport as unknown as StdioInside;
  const append = inside._readBuffer.append.bind(inside._readBuffer);
  const [decoder, lines] = [new StringDecoder(), new Lines(longest)];
  inside._readBuffer.append = (chunk) => {
    for (const line of lines.take(decoder.write(chunk)))
      append(Buffer.from(`${withMarks(line)}\n`));
  };
  const send = transport.send.bind(transport);
  transport.send = (message) => {
    const [text, input] = [`${JSON.stringify(message)}\n`, inside._process?.stdin];
    const exact = withoutMarks(text);
    if (exact === text || !input) return send(message);
    return new Promise((written) => input.write(exact, () => written()));
  };
  return transport;
}

/** A transport of the caller's own carries objects, whose numbers can only be JavaScript's. */
export function sendingPlainNumbers(transport: Transport): Transport {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => send(readNumbers(message), options);
  return transport;
}

export async function exactFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const body = typeof init?.body === "string" ? withoutMarks(init.body) : init?.body;
  return rewritten(await fetch(url, { ...init, body }), withMarks, [200, 400]);
}

export function exactResponse(response: Response): Promise<Response> {
  return rewritten(response, withoutMarks, [response.status]);
}

/** Passes each JSON-RPC message of a reply through `change`, whether it is whole or in events. */
async function rewritten(response: Response, change: (text: string) => string, statuses: number[]) {
  const { body, status, statusText } = response;
  if (!body || !statuses.includes(status)) return response;
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  const init = { status, statusText, headers };
  const type = headers.get("content-type")?.toLowerCase() ?? "";
  if (type.startsWith("application/json")) return new Response(change(await response.text()), init);
  if (!type.startsWith("text/event-stream")) return response;
  return new Response(body.pipeThrough(eachEvent(change)), init);
}

function eachEvent(change: (data: string) => string): TransformStream<Uint8Array, Uint8Array> {
  const [decoder, lines] = [new StringDecoder(), new Lines()];
  let data: string[] = [];
  let endedInReturn = false;
  return new TransformStream({
    transform(chunk, output) {
      // A line may end in CR, LF or both, and a chunk may end between the two.
      const text = decoder.write(Buffer.from(chunk));
      const unix = text.slice(endedInReturn && text[0] === "\n" ? 1 : 0).replace(/\r\n?/g, "\n");
      endedInReturn = text.endsWith("\r");
      let passed = "";
      for (const line of lines.take(unix)) {
        if (line.startsWith("data:")) {
          data.push(line.replace(/^data: ?/, ""));
          continue;
        }
        if (line === "" && data.length > 0) {
          passed += `data: ${change(data.join("\n")).replaceAll("\n", "\ndata: ")}\n`;
          data = [];
        }
        passed += `${line}\n`;
      }
      if (passed) output.enqueue(Buffer.from(passed));
    },
  });
}
