import type { Word } from "../shell-line.ts";
import { COUNT, only, type Program, type Run, textsOf } from "./program.ts";
import { seeksSecrets } from "./searches.ts";

const DIFF = {
  flags: `-p -u -s -w -b -R -z -a --patch --no-patch --stat --numstat --shortstat --dirstat
    --summary --compact-summary --name-only --name-status --raw --check --color --no-color
    --word-diff --color-words --color-moved --ignore-all-space --ignore-space-change --relative
    --ignore-blank-lines --patience --histogram --minimal --no-renames --find-renames --no-prefix
    --no-ext-diff --no-textconv --exit-code --quiet --cached --staged --merge-base --unified
    --ignore-cr-at-eol --ignore-space-at-eol --diff-filter --submodule --function-context -W`,
  attached: "-U -M -C",
  writes: "--output",
};

const HISTORY = {
  flags: `--oneline --graph --decorate --no-decorate --all --branches --tags --remotes --reverse
    --first-parent --merges --no-merges --follow --abbrev-commit --abbrev --pretty --format --date
    --relative-date --left-right --cherry-pick --topo-order --date-order --count --parents -i -E
    --all-match --invert-grep --not --full-history --show-signature -m --ancestry-path
    --simplify-by-decoration --no-walk --source --no-abbrev-commit`,
  alsoFlags: COUNT,
  values:
    "-n -S -G --max-count --skip --since --until --after --before --author --committer --grep",
};

/** Revisions, ranges, paths, `REVISION:PATH`, and patterns that git matches itself. */
function revisionsAndPaths(run: Run, prints: boolean, words = run.operands): void {
  for (const word of words) {
    const { text } = word;
    // A revision may hold a colon of its own, as in HEAD@{10:00}.
    const path = text?.replace(/^(?::\d)?(?:\{[^{}]*\}|[^:{])*:/, "");
    if (text === undefined || path === undefined) run.use("reads", [word]);
    else if (/^:(?:[!^]|\(exclude\))/.test(text)) continue;
    // Some of git's commands drop the -- and pass the rest on, so a path must not look like a flag.
    else if (/^:[(/]|^-./.test(text)) run.unusual([word]);
    else if (!prints) run.use("lists", [word]);
    else if (/[*?[\\]/.test(path)) {
      if (seeksSecrets([path]) || !/\*\.\w+$|\/\*+$/.test(path)) run.unusual([word]);
      else run.use("reads", [{ text: path }]);
    } else run.use("reads", path === text ? [word] : [{ text: path }]);
  }
}

const showing = (run: Run) => revisionsAndPaths(run, true);
const listing = (run: Run) => revisionsAndPaths(run, false);

/** Given two paths of which one is outside the repository, it prints all that differs in them. */
function comparing(run: Run): void {
  showing(run);
  const roots = textsOf(run.operands);
  if (roots?.length !== 2) return;
  const leaves = (path: string) => /^[/~]|(?:^|\/)\.\.(?:\/|$)/.test(path);
  if (roots.some(leaves)) run.search({ roots });
  else if (run.located({ roots }).roots.some(leaves)) run.search({ roots, tracked: true });
}

/** With an operand and no flag that asks for a list, `git branch` and `git tag` make one. */
function onlyLists(run: Run): void {
  if (!run.has("-l --list --contains --merged --no-merged --points-at"))
    run.tasks(run.operands, NONE);
}

const NONE = /(?!)/;

const again = (words: readonly Word[]) => [{ text: "git" }, ...words];

export const git: Program[] = [
  {
    names: ["git -C"],
    style: "none",
    passes: ({ program }) => program !== undefined,
    operands(run) {
      const [folder, ...rest] = run.operands;
      if (folder) run.enter(folder);
      run.start(again(rest));
    },
  },
  {
    names: ["git --no-pager", "git -P", "git --no-optional-locks"],
    style: "none",
    passes: () => true,
    operands: (run) => run.start(again(run.operands)),
  },
  { names: ["git --version", "git version"], set: "git-read" },
  {
    names: ["git status"],
    set: "git-read",
    flags: "-s -b -z --short --branch --long --porcelain --untracked-files --ignored --show-stash",
    attached: "-u",
    operands: listing,
  },
  { names: ["git diff", "git stash show"], set: "git-read", ...DIFF, operands: comparing },
  {
    names: ["git diff-tree"],
    set: "git-read",
    ...DIFF,
    flags: `${DIFF.flags} -r --root --no-commit-id`,
    operands: showing,
  },
  {
    names: ["git log", "git show", "git rev-list", "git stash list", "git reflog show"],
    set: "git-read",
    ...DIFF,
    ...HISTORY,
    flags: `${DIFF.flags} ${HISTORY.flags}`,
    values: `${HISTORY.values} -L`,
    operands(run) {
      showing(run);
      for (const { text } of run.valuesOf("-L"))
        run.use("reads", [{ text: text?.split(":").at(-1) }]);
    },
  },
  { names: ["git reflog"], set: "git-read", ...HISTORY, operands: only(/^HEAD$/) },
  {
    names: ["git shortlog"],
    set: "git-read",
    flags: "-s -n -e --all --no-merges",
    values: "--since --until --author",
    operands: listing,
  },
  {
    names: ["git blame"],
    set: "git-read",
    flags: "-w -s -e -l --porcelain --line-porcelain --date",
    attached: "-M -C",
    values: "-L",
    operands: showing,
  },
  {
    names: ["git cat-file"],
    set: "git-read",
    flags: "-p -t -s -e",
    operands: showing,
  },
  {
    names: ["git grep"],
    set: "git-read",
    flags: `-n -i -v -w -l -L -c -o -q -h -H -E -F -P -I --line-number --ignore-case --count
      --name-only --files-with-matches --extended-regexp --fixed-strings --color --heading --break`,
    values: "-e -A -B -C",
    operands(run) {
      const places = run.operands.slice(run.has("-e") ? 0 : 1);
      revisionsAndPaths(run, true, places);
      if (run.has("-l -L -c -q --count --name-only --files-with-matches")) return;
      const texts = textsOf(places) ?? [];
      const names = texts.length > 0 && texts.every((text) => /^\*\.\w+$/.test(text));
      // Any other word may be a revision, and then all of the folder is searched.
      const paths = texts.length > 0 && texts.every((text) => /^[\w.-][\w./-]*\/$/.test(text));
      run.search({ roots: paths ? texts : ["."], only: names ? texts : undefined, tracked: true });
    },
  },
  {
    names: ["git ls-files"],
    set: "git-read",
    flags: `-c -d -m -o -i -s -z --cached --deleted --modified --others --ignored --stage
      --exclude-standard --error-unmatch`,
    operands(run) {
      listing(run);
      const texts = textsOf(run.operands) ?? [];
      const names = texts.length > 0 && texts.every((text) => /^\*\.\w+$/.test(text));
      const inside = texts.every((text) => !/^[/:~]|\.\./.test(text));
      if (inside && run.flags.every(({ name }) => name === "-z")) {
        run.prints({ roots: ["."], only: names ? texts : undefined, tracked: true });
      }
    },
  },
  {
    names: [
      "ls-tree",
      "check-ignore",
      "merge-base",
      "describe",
      "show-ref",
      "for-each-ref",
      "rev-parse",
      "name-rev",
      "cherry",
    ].map((name) => `git ${name}`),
    set: "git-read",
    flags: `-r -d -l -v -q --name-only --verbose --is-ancestor --tags --heads --all --always --dirty
      --abbrev --long --format --sort --count --short --verify --quiet --abbrev-ref --show-toplevel
      --show-prefix --git-dir --git-common-dir --is-inside-work-tree --symbolic-full-name`,
    operands: listing,
  },
  {
    names: ["git branch"],
    set: "git-read",
    flags: `-a -r -v -l --all --remotes --verbose --list --show-current --contains --merged
      --no-merged --points-at --no-color`,
    values: "--sort --format",
    operands: onlyLists,
  },
  {
    names: ["git tag"],
    set: "git-read",
    flags: "-l --list --contains --merged --points-at",
    values: "--sort --format",
    attached: "-n",
    operands: onlyLists,
  },
  {
    names: ["git remote", "git worktree list", "git submodule status"],
    set: "git-read",
    flags: "-v",
  },
  { names: ["git count-objects"], set: "git-read", flags: "-v -H" },
  {
    names: ["git symbolic-ref"],
    set: "git-read",
    flags: "-q --quiet --short",
    // A second operand sets it.
    operands: (run) => run.unusual(run.operands.slice(1)),
  },
  { names: ["git remote get-url"], set: "git-read", operands: only(/^[\w.-]+$/) },
  {
    names: ["git config"],
    set: "git-read",
    flags: "--get --global --local",
    operands(run) {
      // Other settings can hold a token, and a second operand sets one.
      const plain = /^(?:user\.(?:name|email)|core\.\w+|init\.\w+|branch\..+|remote\.\w+\.url)$/;
      run.unusual(run.operands.filter(({ text }, at) => at > 0 || !plain.test(text ?? "")));
    },
  },

  {
    names: ["git add"],
    set: "git-commit",
    changesFolder: true,
    flags: "-A -u -n -v -N --all --update --dry-run --verbose --intent-to-add",
    operands: showing,
  },
  {
    names: ["git commit"],
    set: "git-commit",
    changesFolder: true,
    flags: "-a -q -s --all --quiet --signoff --allow-empty --dry-run",
    values: "-m --message --trailer",
    reads: "-F --file",
    operands: listing,
  },
  {
    names: ["git switch -c", "git checkout -b"],
    set: "git-commit",
    changesFolder: true,
    operands: only(/^\w[\w./-]*$/),
  },
  {
    names: ["git fetch"],
    set: "git-commit",
    changesFolder: true,
    flags: "-q -p -t --all --quiet --prune --tags --unshallow",
    // A remote's name and branches. An address could carry data out, and `a:b` moves a branch.
    operands: (run) =>
      run.unusual(
        run.operands.filter(
          ({ text = "" }, at) => !(at ? /^\w[\w./-]*$/ : /^\w[\w-]*$/).test(text),
        ),
      ),
  },
];
