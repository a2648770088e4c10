import type { Search } from "../../lookup.ts";
import type { Word } from "../shell-line.ts";
import { COUNT, type Program, type Run, textsOf } from "./program.ts";

/** The names that ripgrep's commonest file types stand for. Any other type may be any file. */
const FILE_TYPES = new Map(
  Object.entries({
    "js ts typescript": "js jsx vue cjs mjs ts tsx cts mts",
    "py python": "py pyi",
    rust: "rs",
    go: "go",
    "java kotlin": "java jsp jspx properties kt kts",
    "c cpp": "c h cats cc hh cpp hpp cxx hxx inl in",
    "html css": "htm html ejs css scss",
    "md markdown": "markdown md mdown mdwn mkd mkdn mdx",
  }).flatMap(([types, endings]) =>
    types.split(" ").map((type) => [type, endings.split(" ").map((ending) => `*.${ending}`)]),
  ),
);

export function namesOfTypes(types: readonly string[]): string[] | undefined {
  const known = types.length > 0 && types.every((type) => FILE_TYPES.has(type));
  return known ? types.flatMap((type) => FILE_TYPES.get(type) ?? []) : undefined;
}

/** Whether a search for these names is after hidden files or keys, and does not just pass them. */
export function seeksSecrets(names: readonly string[] = []): boolean {
  return names.some((name) => /^(?!!).*?(?:(?:^|[/{,])\.|env|id_|pem|key|cred)/i.test(name));
}

/**
 * Says what a search prints from. One that gives only names or counts prints from no file, unless it
 * is aimed at secrets, whose text it could then be made to spell out.
 */
function searchIn(run: Run, places: readonly Word[], how: Omit<Search, "roots">, quiet: boolean) {
  const named = places.filter(({ found }) => !found);
  for (const { found } of places) {
    if (!found) continue;
    // The names may be of folders, and then say nothing of the files inside.
    const inside = how.depth === undefined && {
      only: undefined,
      depth: undefined,
      follows: "all" as const,
    };
    if (!quiet || seeksSecrets(found.only))
      run.use("reads", [{ text: undefined, found: { ...found, ...inside } }]);
  }
  const roots = textsOf(named);
  const aimed = seeksSecrets([...(how.only ?? []), ...(how.globs ?? [])]);
  if (!roots || (quiet && !aimed)) run.use("reads", named);
  else if (roots.length > 0) run.search({ ...how, roots });
}

function placesOf(run: Run, patternFlags: string): readonly Word[] {
  // Of several names in the pattern's place, all but the first are files.
  return run.operands.slice(run.has(patternFlags) || run.operands[0]?.found ? 0 : 1);
}

const HERE = [{ text: "." }];

export const searches: Program[] = [
  {
    names: ["grep", "egrep", "fgrep"],
    set: "look",
    flags: `-r -R -n -i -v -w -x -l -L -c -o -q -s -h -H -E -F -G -P -I -a -b --recursive
      --dereference-recursive --line-number --ignore-case --invert-match --word-regexp --count
      --files-with-matches --files-without-match --only-matching --quiet --no-messages --null
      --no-filename --with-filename --extended-regexp --fixed-strings --perl-regexp --color
      --colour --line-buffered --text --version -Z`,
    alsoFlags: COUNT,
    values: `-e -A -B -C -m --regexp --after-context --before-context --context --max-count
      --include --exclude --exclude-dir --binary-files`,
    reads: "-f --file",
    operands(run) {
      const recursive = run.has("-r -R --recursive --dereference-recursive");
      const places = placesOf(run, "-e --regexp -f --file");
      const filters = run.flags.filter(({ name }) => name === "--include" || name === "--exclude");
      const texts = (flag: string) => textsOf(run.valuesOf(flag));
      // With both kinds, their order decides, and a file that fits none may still be read.
      const includes = filters[0]?.name === "--include";
      const how: Omit<Search, "roots"> = {
        only: includes ? texts("--include") : undefined,
        skipFiles: run.has("--include") ? undefined : texts("--exclude"),
        skipFolders: texts("--exclude-dir"),
        follows: run.has("-R --dereference-recursive") ? "all" : undefined,
        // Some greps read a folder's own files without -r.
        depth: recursive ? undefined : 1,
      };
      const quiet = run.has(
        "-l -L -c -q --files-with-matches --files-without-match --count --quiet",
      );
      const selects = run.flags.every(({ name }) => /^-[viEFwxe]$/.test(name));
      if (places.length === 0 && selects) run.passesOn();
      searchIn(run, places.length === 0 && recursive ? HERE : places, how, quiet);
    },
  },
  {
    names: ["rg"],
    set: "look",
    flags: `-n -N -i -s -S -v -w -x -l -c -o -q -F -P -U -H -I -a -p -u -. -L -0 --line-number
      --no-line-number --ignore-case --smart-case --case-sensitive --invert-match --word-regexp
      --files-with-matches --files-without-match --count --count-matches --only-matching --quiet
      --fixed-strings --pcre2 --multiline --multiline-dotall --with-filename --no-filename --text
      --heading --no-heading --column --vimgrep --json --stats --trim --pretty --no-messages --null
      --hidden --no-ignore --no-ignore-vcs --unrestricted --follow --files --type-list --version`,
    values: `-e -A -B -C -m -M -g -t -T -r -j --regexp --after-context --before-context --context
      --max-count --max-columns --max-depth --glob --type --type-not --replace --color --sort`,
    reads: "-f --file",
    operands(run) {
      if (run.has("--files --type-list --version")) return run.use("lists", run.operands);
      const places = placesOf(run, "-e --regexp -f --file");
      const globs = textsOf(run.valuesOf("-g --glob"));
      const types = textsOf(run.valuesOf("-t --type"));
      if (!globs || !types) return run.unusual([{ text: undefined }]);
      const unrestricted = run.flags.filter(({ name }) => /^-u$|^--unr/.test(name)).length;
      const how: Omit<Search, "roots"> = {
        globs,
        only: namesOfTypes(types),
        // A file of a chosen type is searched even if it is hidden.
        skipsHidden: !run.has("-. --hidden") && unrestricted < 2 && types.length === 0,
        obeysIgnoreFiles: !run.has("--no-ignore --no-ignore-vcs") && unrestricted === 0,
        follows: run.has("-L --follow") ? "all" : undefined,
      };
      const counts = run.has("-l -c -q --files-with-matches --files-without-match --count --quiet");
      searchIn(run, places.length === 0 ? HERE : places, how, counts && !run.has("--json"));
    },
  },
  {
    names: ["fd", "fdfind"],
    set: "look",
    flags: "-H -I -i -s -g -F -a -p -u --hidden --no-ignore --glob --absolute-path --full-path",
    values: "-e -t -d -E --extension --type --max-depth --exclude",
    operands: (run) => run.use("lists", run.operands.slice(1)),
  },
];
