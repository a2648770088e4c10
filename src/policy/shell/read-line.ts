import { posix } from "node:path";
import type * as Syntax from "unbash";
import type { LookUp, Search } from "../lookup.ts";
import { LONGEST_CHECK_MS, withinTime } from "../time-limit.ts";
import { FileUses, inFolder } from "./file-uses.ts";
import { applySetting, invoke } from "./invoke.ts";
import { parseShell } from "./parser.ts";
import { quoteWord, type ShellLine, type Word } from "./shell-line.ts";
import { endsClearly, expandWord, type Surroundings, textOf } from "./words.ts";

const LONGEST_LINE = 100_000;
/** A call's line is read several times, so it gets less than other checks do. */
const LONGEST_READ_MS = 100;
const LINES_REMEMBERED = 64;
const slowness = new Map<string, boolean>();

/** A control character, or a line continued in mid-word, where it could hide the start of `$(`. */
const UNSAFE = /(?![\t\n])\p{Cc}|[^ \t\n]\\\n/u;

/** Steps through the line, counting a command once for each folder in which it may run. */
const MOST_STEPS = 1000;
const MOST_WORDS = 5000;

const DEEPEST = 8;

/** These change the folder or the meaning of later words, in ways that are not followed. */
const CHANGES_THE_SHELL = /^(?:pushd|popd|eval|builtin|alias|shopt|setopt|enable|hash|trap)$/;

/** The folders that the shell may be in after a command that succeeded, and after one that failed. */
interface After {
  ok: readonly string[];
  failed: readonly string[];
  /** The command prints the names of these files. */
  prints?: Search | undefined;
}

function union(...lists: (readonly string[])[]): string[] {
  const folders = new Set<string>();
  for (const list of lists) for (const folder of list) folders.add(folder);
  return [...folders];
}

const anyOf = ({ ok, failed }: After) => union(ok, failed);
const staying = (folders: readonly string[]): After => ({ ok: folders, failed: folders });

/**
 * Follows a Bash command line as the shell would, without running it. Whatever is not understood
 * here sets `doubt`, so new syntax is never taken for harmless.
 */
export function readLine(text: string, lookUp: LookUp = () => undefined, start = "."): ShellLine {
  return read(text, isTooLong(text) || isSlow(text), lookUp, start);
}

/** Whether all of these lines together can be read in the time that one check may take. */
export function areQuickToRead(lines: readonly string[]): boolean {
  return tryReading(lines, LONGEST_CHECK_MS);
}

/** The parser can take far longer than linear time over nested brackets, so it is tried first. */
function isSlow(text: string): boolean {
  if (text.length < 2000 && text.split(/[({[`]/).length <= 8) return false;
  if (!slowness.has(text)) {
    if (slowness.size >= LINES_REMEMBERED) slowness.clear();
    slowness.set(text, !tryReading([text], LONGEST_READ_MS));
  }
  return slowness.get(text) === true;
}

/** It looks at no file, so nothing is left open if it is broken off. */
function tryReading(lines: readonly string[], ms: number): boolean {
  // Loading the parser must not be broken off either.
  parseShell("");
  const readAll = () => {
    for (const text of lines) read(text, isTooLong(text), () => undefined, ".");
  };
  return withinTime(ms, readAll) !== undefined;
}

function read(text: string, givesUp: boolean, lookUp: LookUp, start: string): ShellLine {
  const line: ShellLine = {
    invocations: [],
    parts: [],
    accesses: [],
    redirects: false,
    simple: false,
  };
  if (givesUp) line.doubt = "too_long";
  else if (UNSAFE.test(text)) line.doubt = "syntax";
  else {
    const script = parseShell(text);
    new Reader(line, lookUp).script(script, [start]);
    const [only, another] = script.commands;
    const bare = only?.command.type === "Command" && only.command.redirects.length === 0;
    const whole = bare && !only.background && text.slice(only.pos, only.end) === text.trim();
    const [first, second] = line.invocations;
    line.simple = whole && !another && !second && !first?.adjusted && !line.doubt;
  }
  if (line.doubt === "too_long" || line.doubt === "syntax") {
    for (const use of ["reads", "writes"] as const) {
      line.accesses.push({ use, written: undefined, real: [] });
    }
  }
  return line;
}

/** Substitutions that are never closed make the parser go over the text again, for each pair of them. */
function isTooLong(text: string): boolean {
  if (text.length > LONGEST_LINE) return true;
  const openings = text.match(/[$<>]\(|<</g)?.length ?? 0;
  return openings ** 2 * text.length > 25 * LONGEST_LINE;
}

class Reader {
  readonly #line: ShellLine;
  readonly #files: FileUses;
  #steps = 0;
  #words = 0;
  #depth = 0;

  constructor(line: ShellLine, lookUp: LookUp) {
    this.#line = line;
    this.#files = new FileUses(line, lookUp);
  }

  script(script: Syntax.ParsedScript | undefined, folders: readonly string[]): void {
    const broken = !script || Boolean(script.errors?.length);
    if (broken) this.#files.doubt("syntax");
    if (++this.#depth > DEEPEST) this.#line.doubt = "too_long";
    // Bash runs the lines before a syntax error, so those are still read for the files they name.
    else if (!broken || this.#depth === 1) this.#list(script?.commands ?? [], folders);
    this.#depth--;
  }

  #list(statements: readonly Syntax.Statement[], folders: readonly string[]): After {
    let after = staying(folders);
    for (const { command, background } of statements) {
      const before = anyOf(after);
      const ran = this.#node(command, before);
      after = background ? staying(before) : { ok: ran.ok, failed: ran.failed };
    }
    return after;
  }

  #node(node: Syntax.Statement["command"], folders: readonly string[], input?: Search): After {
    this.#steps += folders.length;
    if (this.#steps > MOST_STEPS || this.#words > MOST_WORDS) {
      this.#line.doubt = "too_long";
      return staying(folders);
    }
    switch (node.type) {
      case "Command": {
        const each = folders.map((folder) => this.#command(node, folder, input));
        const prints = each.length === 1 ? each[0]?.prints : undefined;
        return { ok: union(...each.map(({ ok }) => ok)), failed: folders, prints };
      }
      case "AndOr":
        return this.#andOr(node, folders);
      case "Pipeline": {
        let last = staying(folders);
        for (const command of node.commands) last = this.#node(command, folders, last.prints);
        // Whether its last command runs in the shell itself depends on the shell.
        return staying(union(folders, anyOf(last)));
      }
      case "Subshell":
        this.#list(node.body.commands, folders);
        return staying(folders);
      case "BraceGroup":
        return this.#list(node.body.commands, folders);
      case "Redirected": {
        for (const folder of folders) this.#redirect(node.redirects, this.#around(folder));
        const { ok, failed } = this.#node(node.command, folders);
        return { ok, failed: union(failed, folders) };
      }
      case "If":
        return this.#if(node, folders);
      case "TestCommand": {
        // Its comparisons of numbers evaluate their operands, so only a test of a file is followed.
        const { expression: test } = node;
        const ofFile = test.type === "TestUnary" && /^-[defLrswx]$/.test(test.operator);
        if (!ofFile || test.operand.parts) this.#files.doubt("construct");
        return staying(folders);
      }
      case "For":
      case "While":
        // Its body is still read, for the files that it names.
        this.#files.doubt("construct");
        return staying(union(folders, anyOf(this.#list(node.body.commands, folders))));
      default:
        this.#files.doubt("construct");
        return staying(folders);
    }
  }

  #andOr({ commands, operators }: Syntax.AndOr, folders: readonly string[]): After {
    let after: After = { ok: folders, failed: [] };
    for (const [index, command] of commands.entries()) {
      if (operators[index - 1] === "||") {
        const { ok, failed } = this.#node(command, after.failed);
        after = { ok: union(after.ok, ok), failed };
      } else {
        const { ok, failed } = this.#node(command, after.ok);
        after = { ok, failed: union(after.failed, failed) };
      }
    }
    return after;
  }

  #if(node: Syntax.If, folders: readonly string[]): After {
    const ends: string[][] = [];
    let rest = folders;
    for (const { clause, then } of [node, ...node.elif]) {
      const { ok, failed } = this.#list(clause.commands, rest);
      ends.push(anyOf(this.#list(then.commands, ok)));
      rest = failed;
    }
    return staying(union(...ends, anyOf(this.#list(node.else?.commands ?? [], rest))));
  }

  #around(folder: string): Surroundings {
    return { files: this.#files, folder, substitute: (script) => this.script(script, [folder]) };
  }

  #command(command: Syntax.Command, folder: string, input: Search | undefined): After {
    const around = this.#around(folder);
    const written = command.name ? [command.name, ...command.args] : [];
    const words: Word[] = [];
    for (const word of written) for (const each of this.#expand(word, around)) words.push(each);
    const settings = command.prefix.filter((each) => each.type === "Assignment");
    for (const { name, value, index, append } of settings) {
      const [word, more] = value.type === "Word" ? expandWord(value, around) : [];
      const plain = word && !more && word.from !== "glob" && !index && !append;
      const known = plain && applySetting(name, word, around);
      if (!known || words.length === 0) this.#files.doubt("variable");
    }
    this.#redirect(command.redirects, around);
    if (words.length === 0) {
      this.#files.doubt("construct");
      return staying([folder]);
    }

    const redirected = command.redirects.length > 0;
    const place = { files: this.#files, folder, input: redirected ? undefined : input };
    const { invocation, prints } = invoke(words, place);
    invocation.adjusted ||= settings.length > 0;
    this.#line.invocations.push(invocation);
    this.#line.parts.push(
      words.some(({ from }) => from === "glob")
        ? words.map(({ text = "" }) => quoteWord(text)).join(" ")
        : written.map(({ text }) => text).join(" "),
    );
    const name = words[0]?.text ?? "";
    if (CHANGES_THE_SHELL.test(name)) this.#files.doubt("construct");
    const ok = name === "cd" ? this.#enter(words.slice(1), folder) : [folder];
    const onlyErrors = command.redirects.every(
      (each) => each.type === "Redirect" && each.operator === ">" && each.descriptor,
    );
    return { ok, failed: [folder], prints: onlyErrors ? prints : undefined };
  }

  #expand(word: Syntax.CommandArgument, around: Surroundings): Word[] {
    if (word.type === "Assignment" && !/^[\w=./:,-]+$/.test(word.text))
      this.#files.doubt("variable");
    if (this.#words > MOST_WORDS) {
      this.#line.doubt = "too_long";
      return [];
    }
    const words = word.type === "Word" ? expandWord(word, around) : [{ text: word.text }];
    this.#words += words.length;
    return words;
  }

  /** A shell drops `name/..` before it follows links, unless that leads nowhere. */
  #enter([word = { text: "~", from: "home" }, more]: readonly Word[], folder: string): string[] {
    const { text, from } = word;
    if (!text || more || /^[-+]/.test(text) || (text.startsWith("~") && from !== "home")) {
      this.#files.doubt("folder");
      return [folder];
    }
    const path = inFolder(folder, text);
    const [, root = "", rest = ""] = /^(~\/?)?(.*)$/s.exec(path) ?? [];
    const tidy = root + (rest && posix.normalize(rest));
    const logical = root === "" && tidy.startsWith("~") ? `./${tidy}` : tidy;
    return union([logical], path.split("/").includes("..") ? [path] : []);
  }

  #redirect(redirections: readonly Syntax.Redirection[], around: Surroundings): void {
    for (const redirection of redirections) {
      if (redirection.descriptor?.type === "FileDescriptorVariable") this.#files.doubt("variable");
      // An input on another descriptor could be opened again for writing, as /dev/stdout.
      const isInput = redirection.type === "Redirect" && redirection.operator.startsWith("<");
      if (isInput && redirection.descriptor) this.#files.doubt("construct");
      if (redirection.type === "HereDoc") {
        if (!endsClearly(redirection)) this.#files.doubt("syntax");
        if (redirection.delimiter?.quoted) continue;
        for (const part of redirection.body.parts ?? []) textOf(part, around);
      } else if (!redirection.target) this.#files.doubt("syntax");
      else {
        const words = expandWord(redirection.target, around);
        if (redirection.type === "Redirect") this.#open(redirection.operator, words, around.folder);
      }
    }
  }

  #open(operator: Syntax.RedirectOperator, words: readonly Word[], folder: string): void {
    for (const word of words) {
      const text = word.text ?? "";
      if (operator.endsWith("&") && /^[12-]$/.test(text)) continue;
      if (/^\/dev\/(?:null|stdout|stderr)$/.test(text)) continue;
      // Bash opens a connection for some names under /dev, and expands the word after >& twice.
      if (text.startsWith("/dev/") || operator.endsWith("&")) this.#files.doubt("construct");
      const file = text === "-" ? { text: "./-" } : word;
      if (operator.startsWith("<")) this.#files.use("reads", file, folder);
      if (!operator.includes(">")) continue;
      this.#line.redirects = true;
      this.#files.use("writes", file, folder);
    }
  }
}
