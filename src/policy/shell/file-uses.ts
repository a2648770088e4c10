import type { Glob, LookUp, Search } from "../lookup.ts";
import type { Doubt, ShellLine, Use, Word } from "./shell-line.ts";

/** Each costs the side that has the files a walk along the path. */
const MOST_LOOKUPS = 500;

const NO_FILE = /^(?:-|\/dev\/(?:null|zero|u?random|std(?:out|err)|fd\/[12]))$/;

/** OpenedRevision for writing, one of these is the file that a redirection opened for reading. */
const AN_INPUT = /^\/dev\/(?:stdin|fd\/\d+)$/;

/** A later search would obey this file, and a later glob would turn that one into a flag. */
const STEERS = { search: /(?:^|\/)\.(?:git|rg)?ignore$/, glob: /(?:^|\/)-[^/]*$/ };

/** A path as seen from where the line starts, given as seen from `folder`. */
export function inFolder(folder: string, path: string): string {
  if (folder === "." || /^[/~]/.test(path)) return path;
  return path === "." ? folder : `${folder}/${path}`;
}

/** Notes on a line which files it uses, and looks each one up. */
export class FileUses {
  readonly #line: ShellLine;
  readonly #lookUp: LookUp;
  readonly #seen = new Set<string>();
  readonly #written: string[] = [];
  #searches = false;

  constructor(line: ShellLine, lookUp: LookUp) {
    this.#line = line;
    this.#lookUp = lookUp;
  }

  doubt(doubt: Doubt): void {
    this.#line.doubt ??= doubt;
  }

  use(use: Use, word: Word, folder: string): void {
    const { text, found } = word;
    if (use === "lists" && (found || word.from === "glob")) return;
    if (found && use === "reads") this.search({ ...found, follows: found.follows ?? "files" }, ".");
    else if (text === undefined) this.#unknown(use);
    else if (text === "" || NO_FILE.test(text)) return;
    else if (AN_INPUT.test(text)) {
      if (use === "writes" || use === "removes") this.#unknown(use);
    } else {
      // The shell leaves a quoted ~ alone, but the program may not.
      const literal = text.startsWith("~") && word.from !== "home";
      for (const path of literal ? [`./${text}`, text] : [text]) {
        this.#note(use, inFolder(folder, path));
      }
    }
  }

  /** The answer stays with the call, where the policy finds the secrets in it. */
  search(search: Search, folder: string): void {
    const roots = search.roots.map((root) => inFolder(folder, root));
    for (const root of roots) this.#note("reads", root);
    const written = JSON.stringify({ ...search, roots });
    this.#searches = true;
    if (this.#isNew(written)) this.#lookUp({ kind: "search", written });
    this.#checkSteering();
  }

  /** Undefined if nobody looked, and empty if the words cannot be known. */
  expand(glob: Glob): readonly string[] | undefined {
    const written = JSON.stringify(glob);
    this.#isNew(written);
    if (this.#written.length > 0 || this.#seen.size > MOST_LOOKUPS) return [];
    return this.#lookUp({ kind: "glob", written });
  }

  #note(use: Use, written: string): void {
    if (!this.#isNew(`${use} ${written}`)) return;
    const real = this.#lookUp({ written }) ?? [];
    this.#line.accesses.push({ use, written, real });
    if (use !== "writes" && use !== "removes") return;
    if (STEERS.glob.test(written)) this.doubt("pattern");
    // A build tool's working folder counts as written, but names no new file.
    if (!/(?:^|\/)\.?$/.test(written)) this.#written.push(written);
    this.#checkSteering();
  }

  #checkSteering(): void {
    if (this.#searches && this.#written.some((path) => STEERS.search.test(path))) {
      this.doubt("pattern");
    }
  }

  #unknown(use: Use): void {
    this.doubt("expansion");
    if (use !== "mentions") this.#line.accesses.push({ use, written: undefined, real: [] });
  }

  #isNew(key: string): boolean {
    if (this.#seen.has(key)) return false;
    if (this.#seen.size > MOST_LOOKUPS) return false;
    this.#seen.add(key);
    if (this.#seen.size <= MOST_LOOKUPS) return true;
    this.doubt("too_long");
    this.#line.accesses.push({ use: "writes", written: undefined, real: [] });
    return false;
  }
}
