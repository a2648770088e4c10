import { braceExpand, escape as escapeGlob } from "minimatch";
import type * as Syntax from "unbash";
import type { FileUses } from "./file-uses.ts";
import { parseShell } from "./parser.ts";
import type { Word } from "./shell-line.ts";

export interface Surroundings {
  files: FileUses;
  folder: string;
  /** Reads the commands of a substitution. */
  substitute(script: Syntax.ParsedScript | undefined): void;
}

const MOST_WORDS = 1000;

/** Matching takes longer with each one. */
const MOST_STARS = 3;

/** The last command's status and the shell's own id, which are numbers whatever happens. */
const NUMBER = /^\$(?:[?$]|\{\?\}|\{PIPESTATUS\[\d\]\})$/;

/** The words that the shell makes of one written word. */
export function expandWord(word: Syntax.Word, around: Surroundings): Word[] {
  const parts = word.parts ?? [asLiteral(word)];
  if (parts.some(({ type }) => type === "BraceExpansion")) return expandBraces(word, around);

  const pieces = parts.map((part) => textOf(part, around));
  if (pieces.includes(undefined)) {
    const quoted = ({ type }: Syntax.WordPart) => /Quoted|Literal/.test(type);
    return [{ text: undefined, splits: !parts.every(quoted) }];
  }
  const text = pieces.join("");
  const bare = parts.map((part) => (/Literal|Glob/.test(part.type) ? part.text : "'")).join("");
  const home = /^~(?:\/|$)/.test(bare);
  // Another user's home, or a ~ after the = of a word that looks like an assignment.
  if ((bare.startsWith("~") && !home) || /^\w+\+?=(?:.*:)?~/s.test(bare)) {
    return unknown(around, "expansion");
  }
  if (hidesPattern(parts)) return unknown(around, "pattern");
  if (!parts.some(({ type }) => type === "Glob")) return [home ? { text, from: "home" } : { text }];

  const pattern = parts
    .map((part, index) => (part.type === "Glob" ? part.text : escapeGlob(pieces[index] ?? "")))
    .join("");
  const plain = parts.every(
    (part) => part.type !== "Glob" || /^(?:[*?]|\[[!^]?[\w.-]+\])$/.test(part.text),
  );
  const starry = pattern.split("/").some((name) => name.split("*").length > MOST_STARS + 1);
  // Shells differ on ** and on classes of characters.
  if (!plain || starry || pattern.includes("**")) return unknown(around, "pattern");
  return expandGlob(text, text.startsWith("~") && !home ? `\\${pattern}` : pattern, around);
}

/** Bash finds braces in some words that the parser takes as plain, such as `{}a,b}`. */
function hidesPattern(parts: readonly Syntax.WordPart[]): boolean {
  const literal = parts.map((part) => (part.type === "Literal" ? part.text : "")).join("");
  const bare = literal.replace(/\\./gs, "");
  const [open, close] = [bare.indexOf("{"), bare.lastIndexOf("}")];
  const braced = open >= 0 && bare.slice(open, Math.max(open, close)).includes(",");
  const bracket = bare.indexOf("[");
  return braced || /[*?]/.test(bare) || (bracket >= 0 && bare.lastIndexOf("]") > bracket + 1);
}

function asLiteral({ pos, end, text, value }: Syntax.Word): Syntax.WordPart {
  return { type: "Literal", pos, end, text, value };
}

function unknown({ files }: Surroundings, doubt: "expansion" | "pattern"): Word[] {
  files.doubt(doubt);
  return [{ text: undefined, splits: true }];
}

function expandGlob(text: string, pattern: string, around: Surroundings): Word[] {
  const matches = around.files.expand({ folder: around.folder, pattern }) ?? [text];
  if (matches.length === 0) return unknown(around, "pattern");
  // With no match the word stays as it is. One that is after hidden files may match when it runs.
  if (matches[0] === text && /(?:^|\/)\.[^/.][^/]*[*?[]|(?:^|\/)\.[*?[]/.test(pattern)) {
    around.files.doubt("pattern");
  }
  return matches.map((match) => ({ text: match, from: "glob" }));
}

function expandBraces(word: Syntax.Word, around: Surroundings): Word[] {
  const flat = /^(?:[\w./*?@%+=:,~-]|\{[\w./*?@%+=:-]*(?:,[\w./*?@%+=:-]*)+\}|\{\d+\.\.\d+\})+$/;
  if (
    word.text.length > 1000 ||
    !flat.test(word.text) ||
    /\d{7}|\b0\d+\.\.|\.\.0\d/.test(word.text)
  ) {
    for (const part of word.parts ?? []) textOf(part, around);
    return unknown(around, "pattern");
  }
  const texts = braceExpand(word.text, { braceExpandMax: MOST_WORDS });
  if (texts.length >= MOST_WORDS) return unknown(around, "pattern");
  const command = parseShell(`: ${texts.join(" ")}`).commands[0]?.command;
  if (command?.type !== "Command") return unknown(around, "pattern");
  return command.args.flatMap((each) =>
    each.type === "Word" ? expandWord(each, around) : unknown(around, "pattern"),
  );
}

/** What one part adds to its word, or undefined if that is known only once the line runs. */
export function textOf(
  part: Syntax.WordPart,
  around: Surroundings,
  quoted = false,
): string | undefined {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "Glob":
      return part.value;
    case "AnsiCQuoted":
      // Numeric escapes depend on the locale, and a NUL ends the word.
      if (/^\$'(?:[^\\]|\\[nrte\\'"])*'$/.test(part.text)) return part.value;
      break;
    case "DoubleQuoted": {
      const pieces = part.parts.map((inner) => textOf(inner, around, true));
      return pieces.includes(undefined) ? undefined : pieces.join("");
    }
    case "CommandExpansion": {
      const text = quoted ? hereDocumentIn(part) : undefined;
      if (text !== undefined) return text;
      // The other forms run in the shell itself, or quote in a way of their own.
      if (!part.text.startsWith("$(") && !/^`[^\\]*`$/.test(part.text)) break;
      around.substitute(part.script);
      return undefined;
    }
    case "ProcessSubstitution":
      around.substitute(part.script);
      return "/dev/fd/63";
    case "SimpleExpansion":
    case "ParameterExpansion":
      if (NUMBER.test(part.text)) return undefined;
  }
  around.files.doubt("expansion");
  return undefined;
}

/** The text of `$(cat <<'EOF' … EOF)`, which is how a long message is usually passed. */
function hereDocumentIn({ script, text }: Syntax.CommandExpansionPart): string | undefined {
  const [statement, another] = script?.commands ?? [];
  const command = statement?.command;
  if (!text.startsWith("$(") || script?.errors?.length || another || statement?.background) return;
  if (command?.type !== "Command" || command.name?.text !== "cat") return;
  const [document, more] = [...command.prefix, ...command.suffix];
  if (more || document?.type !== "HereDoc" || document.descriptor) return;
  if (!document.delimiter?.quoted || !endsClearly(document)) return;
  const body = document.body.text;
  return (document.operator === "<<-" ? body.replace(/^\t+/gm, "") : body).replace(
    /(?<!\n)\n+$/,
    "",
  );
}

/** Inside a substitution, some shells end the text at a line that only starts as its end does. */
export function endsClearly({ delimiter, closing, body }: Syntax.HereDoc): boolean {
  if (!closing || !delimiter || !/^[\w.-]+$/.test(delimiter.value)) return false;
  if (!delimiter.quoted && body.text.includes("\\\n")) return false;
  const endsEarly = (line: string) => line.trimStart().startsWith(delimiter.value);
  return !body.text.split("\n").some((line) => endsEarly(line) && line.includes(")"));
}
