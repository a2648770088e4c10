import { isShortened } from "../messages/summary.ts";
import { cut, visible } from "../messages/visible.ts";
import type { Brief, Part } from "./brief.ts";

const LONGEST_ENTRY = 500;
const LONGEST_PART = 2000;
const LONGEST_LINE = 300;
/** Slack also limits a message as a whole. */
const ALL_PARTS = 6000;

/** Fits a brief's texts into a message, each on one line, and remembers whether any was cut. */
export class Trimmer {
  shortened: boolean;
  #room = ALL_PARTS;

  constructor({ action, reader }: Brief) {
    this.shortened = isShortened(action.summary, reader.locale);
  }

  line(text: string, length = LONGEST_LINE): string {
    const shown = visible(text.slice(0, length + 1).replace(/\r?\n/g, "↵ "));
    if (text.length <= length && shown.length <= length) return shown;
    this.shortened = true;
    return cut(shown, length - 1);
  }

  part({ entries }: Pick<Part, "entries">): string[] {
    const lines: string[] = [];
    let room = Math.min(LONGEST_PART, this.#room);
    for (const { name, text } of entries) {
      const line = this.line(name === undefined ? text : `${name}: ${text}`, LONGEST_ENTRY);
      room -= line.length + 1;
      if (room < 0) {
        this.shortened = true;
        return [...lines, "…"];
      }
      lines.push(line);
      this.#room -= line.length + 1;
    }
    return lines;
  }
}

/** Mail and chat programs make links out of bare addresses, so those are broken up visibly. */
export function unlinked(text: string): string {
  return text
    .replace(/:(?=\/\/)|(?<=\b(?:mailto|tel|sms)):/gi, "[:]")
    .replace(/(?<=[\p{L}\p{N}])[.。](?=\p{L}{2})/gu, "[.]")
    .replace(/(?<=\b\d{1,3}\.\d{1,3}\.\d{1,3})\.(?=\d{1,3}\b(?![,.]\d))/g, "[.]");
}
