import type { Invocation, Word } from "../shell-line.ts";
import { onlyValues, type Program, type Run } from "./program.ts";

const PYTHONS = [
  "python",
  "python3",
  ...[9, 10, 11, 12, 13, 14].map((minor) => `python3.${minor}`),
];

const always = () => true;
const starts = (run: Run) => run.start(run.operands);
const isTool = (language: Program["language"]) => (inner: Invocation) =>
  inner.program?.language === language && !inner.adjusted;

/** Starts a tool of that language. Any other name would be fetched, or be a module of any kind. */
function startsTool(language: Program["language"]) {
  return { style: "leading", passes: isTool(language), operands: starts } as const;
}

/** A package manager's flag that only chooses where it works. */
function inPackage(manager: string, flags: string, folder: boolean): Program {
  return {
    names: flags.split(" ").map((flag) => `${manager} ${flag}`),
    style: "none",
    passes: ({ program }) => program !== undefined,
    operands(run) {
      const [value, ...rest] = run.operands;
      if (value && folder) run.enter(value);
      else if (value) run.use("runs", [value]);
      run.start([{ text: manager }, ...rest]);
    },
  };
}

/** Programs that start another, which is then judged in its own right. */
export const wrappers: Program[] = [
  {
    names: ["env"],
    style: "leading",
    passes: always,
    operands(run) {
      const first = run.operands.findIndex(({ text }) => !text?.includes("="));
      for (const word of run.operands.slice(0, first < 0 ? undefined : first)) run.set(word);
      run.start(first < 0 ? [] : run.operands.slice(first));
    },
  },
  {
    names: ["timeout", "gtimeout"],
    style: "leading",
    flags: "--foreground --preserve-status",
    values: "-k -s --kill-after --signal",
    passes: always,
    operands: (run) => run.start(run.operands.slice(1)),
  },
  { names: ["nice"], style: "leading", values: "-n", passes: always, operands: starts },
  {
    names: ["xargs"],
    style: "leading",
    flags: "-0 -r -t --null --no-run-if-empty",
    values: "-n -P -I --max-args --max-procs",
    passes: always,
    operands(run) {
      const found = run.input && { ...run.input, splitsNames: true };
      const input: Word = found ? { text: undefined, found } : { text: undefined, splits: true };
      const [mark, another] = run.valuesOf("-I");
      const words = run.operands.length > 0 ? run.operands : [{ text: "echo" }];
      if (!mark) return run.start([...words, input]);
      // A later -n cancels -I.
      if (another || !mark.text || run.has("-n --max-args")) run.unusual([{ text: "-I" }]);
      const filled = (word: Word) =>
        word.text?.includes(mark.text ?? "") ? { text: undefined } : word;
      run.start(words.map((word) => (word.text === mark.text ? input : filled(word))));
    },
  },
  {
    names: ["uv run", "poetry run", "pipenv run", "pdm run"],
    set: "develop",
    changesFolder: true,
    style: "leading",
    flags: `-q --quiet --frozen --locked --offline --no-sync --dev --no-dev --all-extras --all-groups
      --all-packages --no-project --active`,
    values: "--extra --group --package --python",
    runs: "--project",
    folder: "--directory",
    passes: ({ program }) => program?.set === "develop",
    operands(run) {
      onlyValues(run, "--python", /^3[\d.]*$/);
      starts(run);
    },
  },
  {
    names: [...PYTHONS.map((name) => `${name} -m`), "coverage run -m"],
    language: "python",
    ...startsTool("python"),
  },
  { names: ["npx", "bunx"], flags: "--no-install --offline", ...startsTool("js") },
  { names: ["pnpm exec", "yarn exec", "npm exec --"], ...startsTool("js") },
  inPackage("pnpm", "-C --dir", true),
  inPackage("pnpm", "-F --filter", false),
  inPackage("npm", "--prefix", true),
  inPackage("npm", "-w --workspace", false),
  inPackage("yarn", "--cwd", true),
  inPackage("yarn", "workspace", false),
  ...[
    "pnpm -r",
    "pnpm --parallel",
    "pnpm -s",
    "pnpm --silent",
    "yarn -s",
    "cargo +stable",
    "cargo +nightly",
  ].map(
    (name): Program => ({
      names: [name],
      style: "none",
      passes: ({ program }) => program !== undefined,
      operands: (run) => run.start([{ text: name.split(" ")[0] }, ...run.operands]),
    }),
  ),
];
