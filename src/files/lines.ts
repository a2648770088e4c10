import { createReadStream } from "node:fs";
import { TextDecoder } from "node:util";
import { badInput, messageOf } from "../fault.ts";

export const MEBI = 1024 * 1024;

/** What a message calls the file. `-` is standard input. */
export function nameOf(file: string): string {
  return file === "-" ? "standard input" : file;
}

/**
 * The lines that are not blank, counted from 1. Trimming also drops the byte order marks of files
 * that were joined. node:readline would buffer a line of any length.
 */
export async function* linesOf(
  file: string,
  longest: number,
): AsyncGenerator<{ text: string; line: number }> {
  let line = 1;
  let unfinished = "";
  for await (const chunk of textOf(file)) {
    const pieces = chunk.split("\n");
    pieces[0] = unfinished + pieces[0];
    if (pieces[0].length > longest) {
      throw badInput(`${nameOf(file)}, line ${line}: past the limit of ${longest / MEBI} MiB.`);
    }
    unfinished = pieces.pop() ?? "";
    for (const piece of pieces) {
      const text = piece.trim();
      if (text !== "") yield { text, line };
      line++;
    }
  }
  if (unfinished.trim() !== "") yield { text: unfinished.trim(), line };
}

export async function* textOf(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    const stream = file === "-" ? process.stdin : createReadStream(file);
    for await (const bytes of stream) yield decoder.decode(bytes, { stream: true });
  } catch (error) {
    // The decoder throws a TypeError, and the file system never does.
    throw badInput(
      error instanceof TypeError
        ? `${nameOf(file)} is not UTF-8 text. Save it as UTF-8.`
        : `Cannot read ${nameOf(file)}: ${messageOf(error)}.`,
    );
  }
  yield endOf(decoder);
}

/** A file that stops inside a character was cut short. Its last line then fails as any cut line does. */
function endOf(decoder: TextDecoder): string {
  try {
    return decoder.decode();
  } catch {
    return "\uFFFD";
  }
}
