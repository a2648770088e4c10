import type { Readable, Writable } from "node:stream";
import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { AskfirstError } from "../../fault.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import { withoutMarks } from "./numbers.ts";
import { readMessage, refusalOf, tooLarge } from "./wire.ts";

const NEWLINE = 0x0a;

/**
 * MCP over a pair of streams. The SDK's own transport skips a broken line in silence, and takes the
 * last of two equal keys; this one refuses both and says why.
 */
export class StrictStdio implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  onerror?: (error: Error) => void;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #refused: (message: string) => void;
  #pieces: Buffer[] = [];
  #size = 0;
  #closed = false;

  constructor(input: Readable, output: Writable, refused: (message: string) => void) {
    this.#input = input;
    this.#output = output;
    this.#refused = refused;
  }

  async start(): Promise<void> {
    const close = () => void this.close();
    this.#output.on("error", close);
    this.#input.on("data", this.#take).on("error", close);
    this.#input.on("end", () => {
      this.#endLine();
      close();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const line = `${withoutMarks(JSON.stringify(message))}\n`;
    await new Promise((written) => this.#output.write(line, written));
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#input.off("data", this.#take).pause();
    this.onclose?.();
  }

  readonly #take = (chunk: Buffer): void => {
    for (let from = 0; from < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, from);
      const piece = chunk.subarray(from, end < 0 ? undefined : end);
      this.#size += piece.length;
      this.#pieces.push(piece);
      // Of a line past the limit only the two ends are kept, one of which holds the request's id.
      if (this.#size > MAX_REQUEST_BYTES) this.#pieces.splice(1, this.#pieces.length - 3);
      if (end < 0) return;
      this.#endLine();
      from = end + 1;
    }
  };

  #endLine(): void {
    const [line, size] = [Buffer.concat(this.#pieces), this.#size];
    this.#pieces = [];
    this.#size = 0;
    let message: JSONRPCMessage;
    try {
      if (size > MAX_REQUEST_BYTES) throw tooLarge();
      const value = readMessage(line);
      if (value === undefined) return;
      message = asMessage(value);
    } catch (error) {
      const refusal = refusalOf(error, line);
      this.#refused(refusal.error.message);
      void this.send(refusal);
      return;
    }
    this.onmessage?.(message);
  }
}

function asMessage(value: unknown): JSONRPCMessage {
  try {
    return parseJSONRPCMessage(value);
  } catch {
    throw new AskfirstError("invalid_request", "This is not one JSON-RPC 2.0 message.");
  }
}
