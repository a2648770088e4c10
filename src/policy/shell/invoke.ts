import type { Search } from "../lookup.ts";
import { type FileUses, inFolder } from "./file-uses.ts";
import { namesIn, sortWords } from "./flags.ts";
import { findProgram } from "./programs/index.ts";
import type { Program, Run } from "./programs/program.ts";
import type { Invocation, Word } from "./shell-line.ts";

interface Place {
  files: FileUses;
  folder: string;
  /** Its input is the names of these files. */
  input?: Search | undefined;
  depth?: number;
}

const DEEPEST_WRAPPING = 8;

/** Variables that change how much a tool says, or which mode it builds in, and start nothing. */
const HARMLESS = new Set(
  namesIn(`CI TZ LANG LC_ALL TERM COLUMNS NO_COLOR FORCE_COLOR DEBUG NODE_ENV NODE_NO_WARNINGS
    PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING
    RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR CGO_ENABLED GOOS GOARCH`),
);

/** Variables that hold flags, with the values that only tune a build. */
const TUNING = new Map([
  [
    "NODE_OPTIONS",
    /^(?: ?--(?:max[-_]old[-_]space[-_]size=\d+|experimental-vm-modules|no-warnings|enable-source-maps))*$/,
  ],
  ["RUSTFLAGS", /^-[DA] ?warnings$/],
  ["RUSTDOCFLAGS", /^-[DA] ?warnings$/],
  ["PAGER", /^(?:cat)?$/],
  ["GIT_PAGER", /^(?:cat)?$/],
]);

/** A name alone, which sets no variable. */
const TASK = /^[\w:][\w:.,/-]*$/;

/** A tool as a virtual environment or a package manager installs it in the project. */
const INSTALLED =
  /^((?:[\w.-]+\/)*(?:\.?venv|\.?env)\/bin|(?:[\w.-]+\/)*node_modules\/\.bin)\/([\w.-]+)$/;

/** Whether a variable may be set to this for one command. */
export function applySetting(name: string, value: Word, { files, folder }: Place): boolean {
  if (name === "PYTHONPATH" && value.text !== undefined) {
    for (const text of value.text.split(":")) files.use("runs", { text }, folder);
    return true;
  }
  const form = HARMLESS.has(name) ? /^[\w.,:*=/+-]*$/ : TUNING.get(name);
  return form?.test(value.text ?? "?") === true;
}

/** Works out from the table of programs what these words start, and which files that uses. */
export function invoke(
  words: readonly Word[],
  place: Place,
): { invocation: Invocation; prints?: Search | undefined } {
  const { files, folder, depth = 0 } = place;
  const invocation: Invocation = {
    words,
    nameLength: 1,
    unusual: [],
    tasks: [],
    writingFlags: [],
    inner: [],
    adjusted: false,
  };
  const [name, ...rest] = words;
  if (name?.text === undefined || name.from === "glob") files.doubt("expansion");
  if (depth > DEEPEST_WRAPPING) files.doubt("too_long");

  const installed = INSTALLED.exec(name?.text ?? "")?.[2];
  const row = findProgram(installed ? [{ text: installed }, ...rest] : words);
  if (!row || depth > DEEPEST_WRAPPING || (installed && !row.program.language)) {
    if (name?.text?.includes("/")) mention([name], place);
    mention(rest, place);
    return { invocation };
  }
  if (name?.text?.includes("/")) files.use("runs", name, folder);
  Object.assign(invocation, row, { adjusted: installed !== undefined });
  return { invocation, prints: apply(row.program, invocation, place) };
}

/** Any word may be a path, and so may what follows its = or its first letter. */
function mention(words: readonly Word[], { files, folder }: Place): void {
  for (const word of words) {
    if (word.found) files.use("reads", word, folder);
    if (word.text === undefined) files.doubt("expansion");
    if (word.text === undefined || /\n|^.{256}|:\/\//s.test(word.text)) continue;
    if (!word.text.startsWith("-")) files.use("mentions", word, folder);
    const inner = /^(?:[\w-]+=@?|-\w(?=[./~])|@)(.+)/s.exec(word.text)?.[1];
    if (inner) files.use("mentions", { text: inner }, folder);
  }
}

function apply(program: Program, invocation: Invocation, outer: Place): Search | undefined {
  const { files } = outer;
  const words = invocation.words.slice(invocation.nameLength);
  const given = sortWords(program, words);
  const valuesOf = (list: string | undefined) => {
    const names = namesIn(list);
    const values: Word[] = [];
    for (const { name, value } of given.flags)
      if (value && names.includes(name)) values.push(value);
    return values;
  };
  const place = { files, folder: outer.folder, input: outer.input, depth: (outer.depth ?? 0) + 1 };
  let prints: Search | undefined;
  const run: Run = {
    words,
    operands: given.operands,
    flags: given.flags,
    input: outer.input,
    has: (list) => namesIn(list).some((flag) => given.flags.some(({ name }) => name === flag)),
    valuesOf,
    use(use, words) {
      for (const word of words) files.use(use, word, place.folder);
    },
    mention: (words) => mention(words, place),
    search: (search) => files.search(search, place.folder),
    located: (search) => ({
      ...search,
      roots: search.roots.map((root) => inFolder(place.folder, root)),
    }),
    prints(search) {
      prints = run.located(search);
    },
    passesOn() {
      prints = outer.input;
    },
    unusual(words) {
      for (const { text } of words) invocation.unusual.push(text ?? "");
      mention(words, place);
    },
    tasks(words, usual) {
      const others = words.filter(({ text }) => !usual.test(text ?? "\0"));
      for (const word of others) {
        if (!TASK.test(word.text ?? "")) run.unusual([word]);
        else invocation.tasks.push(word.text ?? "");
      }
      mention(others, place);
    },
    writesBy: (flag) => invocation.writingFlags.push(flag),
    enter(word) {
      files.use("lists", word, place.folder);
      if (word.text === undefined) files.doubt("folder");
      else place.folder = inFolder(place.folder, word.text || ".");
    },
    set({ text = "" }) {
      const [, name = "", value] = /^(\w+)=(.*)$/s.exec(text) ?? [];
      invocation.adjusted = true;
      if (!applySetting(name, { text: value }, place)) files.doubt("variable");
    },
    start(words) {
      if (words.length === 0) return void invocation.unusual.push("");
      const started = invoke(words, place);
      const at = Math.max(1, invocation.words.length - words.length);
      invocation.inner.push({ invocation: started.invocation, at });
    },
  };

  invocation.unusual.push(...given.unknown);
  mention(given.loose, place);
  for (const word of valuesOf(program.folder)) run.enter(word);
  run.use("reads", valuesOf(program.reads));
  run.use("runs", valuesOf(program.runs));
  run.use("writes", valuesOf(program.writes));
  for (const flag of namesIn(program.writes)) if (run.has(flag)) run.writesBy(flag);
  if (program.changesFolder) files.use("writes", { text: "./" }, place.folder);
  if (typeof program.operands === "function") program.operands(run);
  else if (program.operands === undefined) run.unusual(given.operands);
  else if (program.operands !== "text") run.use(program.operands, given.operands);
  return prints;
}
