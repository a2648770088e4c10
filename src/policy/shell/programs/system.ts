import { posix } from "node:path";
import type { Word } from "../shell-line.ts";
import { only, type Program, type Run, textsOf } from "./program.ts";

/** The last operand may be a folder, in which each of the others keeps its name. */
function arriving({ operands }: Run): Word[] {
  const to = operands.at(-1);
  return operands.slice(0, -1).map(({ text }) => ({
    ...to,
    text: text && to?.text && `${to.text}/${posix.basename(text)}`,
  }));
}

/** The shell's own commands, and the programs that list, make and move files. */
export const system: Program[] = [
  { names: ["echo", "true", "false", ":", "exit"], set: "look", style: "none", operands: "text" },
  {
    names: ["printf"],
    set: "look",
    style: "leading",
    operands(run) {
      // %n would set a variable.
      const plain = /^(?:[^%]|%[-+ \d.]*[%sdfxq])*$/;
      run.unusual(run.operands.slice(0, 1).filter(({ text }) => !plain.test(text ?? "%")));
    },
  },
  {
    names: ["test", "["],
    set: "look",
    style: "none",
    // -v evaluates its operand, which can run a command.
    operands: only(/^(?:[^-\0].*|-[defhLnrswxzao]|-(?:eq|ne|[lg][te]|[no]t)|)$/s),
  },
  { names: ["cd"], set: "look", operands: "lists" },
  {
    names: ["set"],
    set: "look",
    style: "none",
    operands(run) {
      // Alone, it prints every variable.
      if (run.operands.length === 0) run.unusual([{ text: undefined }]);
      only(/^(?:[-+](?:[eux]+o?|o)|pipefail)$/)(run);
    },
  },
  {
    names: ["export"],
    set: "look",
    style: "none",
    operands(run) {
      for (const word of run.operands.length > 0 ? run.operands : [{ text: "" }]) run.set(word);
    },
  },
  { names: ["pwd"], set: "look", flags: "-L -P" },
  { names: ["whoami", "hostname", "nproc", "uptime", "arch"], set: "look" },
  { names: ["free"], set: "look", flags: "-h -m -g" },
  { names: ["uname"], set: "look", flags: "-a -m -r -s -n -o -p" },
  { names: ["id"], set: "look", flags: "-u -g -n -G" },
  {
    names: ["date"],
    set: "look",
    flags: "-u -R --utc --iso-8601",
    attached: "-I",
    operands: only(/^\+/),
  },
  { names: ["sleep", "seq"], set: "look", operands: only(/^[\d.]+[smh]?$/) },
  { names: ["which", "type", "command -v"], set: "look", flags: "-a", operands: "text" },
  { names: ["basename", "dirname"], set: "look", operands: "text" },
  {
    names: ["ls"],
    set: "look",
    flags: `-1 -a -A -l -h -R -d -F -p -t -r -S -s -i -n -g -o -G -L -H -C -x -m -u -c -U -v -X -@
      --all --almost-all --human-readable --recursive --directory --classify --reverse --color
      --group-directories-first --full-time --time-style --sort --version`,
    operands: "lists",
  },
  {
    names: ["tree"],
    set: "look",
    flags: "-a -d -f -i -F -C -n -s -h -p -D --dirsfirst --noreport --gitignore --prune --du",
    values: "-L -I -P --filelimit --charset",
    operands: "lists",
  },
  {
    names: ["stat"],
    set: "look",
    flags: "-L -f -t",
    values: "-c --format --printf",
    operands: "lists",
  },
  { names: ["file"], set: "look", flags: "-b -i -L --brief --mime --mime-type", operands: "lists" },
  {
    names: ["wc"],
    set: "look",
    flags: "-l -w -c -m -L --lines --words --bytes --chars",
    operands: "lists",
  },
  {
    names: ["du", "df"],
    set: "look",
    flags: "-s -h -a -c -k -m -x -H -T --summarize --human-readable --total --apparent-size",
    values: "-d --max-depth --exclude",
    operands: "lists",
  },
  {
    names: ["realpath", "readlink"],
    set: "look",
    flags: "-f -e -m --relative-to",
    operands: "lists",
  },

  { names: ["mkdir"], set: "edit", flags: "-p -v --parents --verbose", operands: "writes" },
  { names: ["touch"], set: "edit", flags: "-a -c -m", operands: "writes" },
  { names: ["tee"], set: "edit", flags: "-a --append", operands: "writes" },

  // These can lose work, so no set has them. The rows say which files they reach.
  {
    names: ["rm", "rmdir"],
    flags: "-r -R -f -i -I -d -v -p --recursive --force --dir --verbose --parents",
    operands: "removes",
  },
  {
    names: ["cp"],
    flags: "-r -R -a -p -f -i -n -u -v --recursive --archive --preserve --force --no-clobber",
    operands(run) {
      const from = run.operands.slice(0, -1);
      const roots = run.has("-r -R -a --recursive --archive") && textsOf(from);
      if (roots) run.search({ roots });
      else run.use("reads", from);
      run.use("writes", run.operands.slice(-1));
      run.use("removes", arriving(run));
    },
  },
  {
    names: ["mv"],
    flags: "-f -i -n -u -v --force --no-clobber --verbose",
    operands(run) {
      run.use("removes", [...run.operands.slice(0, -1), ...arriving(run)]);
      run.use("writes", run.operands.slice(-1));
    },
  },
];
