import type { Word } from "../shell-line.ts";
import { COUNT, type Program, type Run, textsOf } from "./program.ts";

const SED_ADDRESS = String.raw`(?:\d+|\$|\+\d+|/(?:[^/\\\n[]|\\.|\[[^\]/\n[]+\])+/)`;
const sedReplace = (mark: string) => {
  const pattern = String.raw`(?:[^${mark}\\\n[]|\\.|\[[^\]${mark}\n[]+\])*`;
  return String.raw`s[${mark}]${pattern}[${mark}](?:[^${mark}\\\n]|\\.)*[${mark}][gIip\d]*`;
};

/** Printing, deleting and replacing. Other commands read files, write them or start programs. */
const SED_SCRIPT = new RegExp(
  `^(?: *(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?!? *)?(?:[pdq=]|${[..."/|#,@"].map(sedReplace).join("|")}) *(?:;|$))+$`,
);

const AWK_WORDS =
  /^(?:BEGIN|END|N[RF]|FNR|O?FS|FILENAME|if|else|next|exit|printf?|length|substr|to(?:lower|upper)|[a-z]|sum|total|count)$/;

/** Fields, arithmetic and printing, with no word or sign that could open a file or a pipe. */
function isPlainAwk(script: string): boolean {
  // A / may divide or start a pattern, so only a pattern that starts the script is taken as one.
  const code = script.replace(/^\/[^/\\[]*\//, "").replace(/"(?:[^"\\/]|\\[nt])*"/g, "");
  const words = code.match(/[A-Za-z_]\w*/g) ?? [];
  const rest = code.replace(/>=|\|\|/g, "").replace(/^[^{]*/, (test) => test.replaceAll(">", ""));
  return words.every((word) => AWK_WORDS.test(word)) && /^[\w\s${}(),;=!<&+*%.-]*$/.test(rest);
}

/** Checks the script, which is the first operand unless a flag gave it, and returns the files. */
function afterScript(run: Run, flags: string, isPlain: (script: string) => boolean): Word[] {
  const byFlag = run.valuesOf(flags);
  const scripts = byFlag.length > 0 ? byFlag : run.operands.slice(0, 1);
  run.unusual(scripts.filter(({ text }) => !text || text.length > 1000 || !isPlain(text)));
  return run.operands.slice(byFlag.length > 0 ? 0 : 1);
}

/** A second operand is where it writes. */
function readsOne(run: Run): void {
  run.use("reads", run.operands.slice(0, 1));
  run.unusual(run.operands.filter((word, index) => index > 0 || word.found));
}

function selectsLines(run: Run): void {
  run.use("reads", run.operands);
  if (run.operands.length === 0 && !run.has("-c --bytes -v -z")) run.passesOn();
}

/** Programs that print what they read. */
export const filters: Program[] = [
  {
    names: ["cat", "tac", "rev", "nl"],
    set: "look",
    flags: "-n -b -s -A -e -E -t -T -v -ba --number --show-all",
    operands: "reads",
  },
  {
    names: ["head", "tail"],
    set: "look",
    flags: "-q -v -f -F --quiet --follow",
    alsoFlags: COUNT,
    values: "-n -c --lines --bytes",
    operands: selectsLines,
  },
  {
    names: ["cut"],
    set: "look",
    flags: "-s --complement",
    values: "-b -c -d -f --delimiter --fields --characters",
    operands: "reads",
  },
  {
    names: ["sort"],
    set: "look",
    flags: "-b -d -f -g -h -n -r -s -u -V -z --numeric-sort --reverse --unique --version-sort",
    values: "-k -t --key --field-separator",
    writes: "-o --output",
    operands: selectsLines,
  },
  {
    names: ["uniq"],
    set: "look",
    flags: "-c -d -i -u --count",
    operands: readsOne,
  },
  { names: ["tr"], set: "look", flags: "-c -d -s", operands: "text" },
  { names: ["column"], set: "look", flags: "-t", values: "-s", operands: "reads" },
  { names: ["paste"], set: "look", flags: "-s", values: "-d", operands: "reads" },
  { names: ["comm", "cmp"], set: "look", flags: "-1 -2 -3 -s", operands: "reads" },
  { names: ["od", "hexdump"], set: "look", flags: "-c -C -b -x", operands: "reads" },
  { names: ["xxd"], set: "look", operands: readsOne },
  { names: ["md5sum", "sha1sum", "sha256sum", "shasum", "cksum"], set: "look", operands: "reads" },
  {
    names: ["diff"],
    set: "look",
    flags: `-u -c -r -q -s -N -w -b -B -i -y --unified --recursive --brief --new-file --color
      --ignore-all-space --side-by-side --strip-trailing-cr`,
    values: "-U -x --exclude",
    operands(run) {
      const roots = textsOf(run.operands);
      const depth = run.has("-r --recursive") ? undefined : 1;
      if (roots) run.search({ roots, depth, follows: "all" });
      else run.unusual(run.operands);
    },
  },
  {
    names: ["sed"],
    set: "look",
    flags: "-n -E -r -s --quiet --regexp-extended --in-place",
    attached: "-i",
    values: "-e --expression",
    operands(run) {
      // On macOS, -i takes the next word as a suffix for the backup, and an empty one means none.
      const inPlace = run.has("-i --in-place");
      const operands = run.operands.filter(({ text }, at) => !inPlace || at > 0 || text !== "");
      const files = afterScript({ ...run, operands }, "-e --expression", (script) =>
        SED_SCRIPT.test(script),
      );
      run.use("reads", files);
      if (!inPlace) return;
      run.writesBy("-i");
      run.use("writes", files);
      run.unusual(run.valuesOf("-i --in-place").filter(({ text }) => text !== ".bak"));
    },
  },
  {
    names: ["awk"],
    set: "look",
    style: "leading",
    values: "-F",
    operands(run) {
      const files = afterScript(run, "", isPlainAwk);
      // To gawk, such a name is a network connection.
      run.unusual(files.filter(({ text }) => text?.startsWith("/inet")));
      run.use("reads", files);
    },
  },
  { names: ["python -m json.tool", "python3 -m json.tool"], set: "look", operands: readsOne },
  {
    names: ["jq"],
    set: "look",
    flags: `-r -c -e -s -S -j -C -M -R -n --raw-output --compact-output --exit-status --slurp
      --sort-keys --tab`,
    operands(run) {
      // These are all of its ways to reach the environment or another file.
      const isPlain = (filter: string) =>
        !/(?<![.\w])(?:env|ENV|import|include|modulemeta)\b/.test(filter);
      run.use("reads", afterScript(run, "", isPlain));
    },
  },
];
