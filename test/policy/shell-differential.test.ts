// Real Bash runs each line that the gate allows. Every program on its PATH is a stub that only
// notes its words, so even a line that was misread can do nothing.
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lookUpIn } from "../../src/files/look-up.ts";
import { obstacleIn, readCommandPattern } from "../../src/policy/shell/commands.ts";
import { readLine } from "../../src/policy/shell/read-line.ts";
import { folderWith } from "./setup.ts";

const SEED = Number(process.env.SHELL_SEED ?? 1);
const LINES = Number(process.env.SHELL_LINES ?? 3000);

const joined = (pieces, most) =>
  fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: most })
    .map((all) => all.join(""));

const plain = [
  "a",
  "b",
  "a.txt",
  "-x",
  "sub/",
  ".",
  "é",
  "=",
  ":",
  ",",
  "%",
  "!",
  "#",
  "~",
  "]",
  "}",
];
const quoted = [
  "'a b'",
  '"a;b"',
  "''",
  '""',
  '"\\""',
  '"\\a"',
  "'\\'",
  "\\ ",
  "\\;",
  "\\\n",
  '"a\\\nb"',
  "\\*",
  "'*'",
  "$'a\\tb'",
  '"$"',
  "'~'",
];
const expanding = [
  "*",
  "?",
  "[ab]",
  "[!a]",
  "*.txt",
  "{a,b}",
  "{,a}",
  "{1..3}",
  "{}",
  "{a}",
  "~/",
  "$",
];
const noise = [..."'\"\\;&|<>(){}[]$`#\n\t ", "$(", "<<", "&&", "evil", " evil ", "EOF", "\nEOF\n"];
const word = joined([...plain, ...plain, ...quoted, ...expanding], 3);
const text = joined(
  ["a", "\n", "$(evil)", "`evil`", "$(two)", ")", "'", '"', "\\", "\t", "EOF"],
  5,
);

const { line } = fc.letrec((tie) => {
  const fill = (...forms) =>
    fc
      .tuple(fc.constantFrom(...forms), tie("line"), tie("line"), text)
      .map(([form, a, b, body]) =>
        form.replace(/[ABT](?!')\b/g, (name) => ({ A: a, B: b, T: body })[name]),
      );
  const simple = fc
    .tuple(
      fc.constantFrom("one", "two", "o\\ne", "'two'", 't"w"o'),
      fc.array(word, { maxLength: 3 }),
    )
    .map(([name, words]) => [name, ...words].join(" "));
  return {
    line: fc.oneof(
      { maxDepth: 3, withCrossShrink: true },
      { arbitrary: simple, weight: 3 },
      fill("A; B", "A && B", "A | B", "A\nB", "( A ); B", "{ A; }; B", "A & B", "! A; B"),
      fill(
        "cd sub && A",
        "(cd sub && A); B",
        "if A; then B; fi",
        "A 2>&1",
        "A >/dev/null",
        "A # B",
      ),
      fill(': "$(A)"', ": `A`", "one <(A)", "A <<'EOF'\nT\nEOF", "A <<EOF\nT\nEOF\nB", "A <<< a"),
      fill("one \"$(cat <<'EOF'\nT\nEOF\n)\"", "one \"$(cat <<-'EOF'\n\tT\n\tEOF\n)\" a"),
    ),
  };
});

/** Half of the lines get a stray character, which is where two parsers part ways. */
const damaged = fc
  .tuple(line, fc.nat(200), fc.option(fc.constantFrom(...noise), { freq: 2, nil: "" }))
  .map(([whole, at, extra]) => {
    const cut = at % (whole.length + 1);
    return whole.slice(0, cut) + extra + whole.slice(cut);
  });

test("for every allowed line, Bash starts the programs that were judged, with those words", () => {
  const root = folderWith();
  const [cwd, bin, home, log] = ["work", "bin", "home", "log"].map((name) => join(root, name));
  for (const folder of [join(cwd, "sub"), bin, home, log]) mkdirSync(folder, { recursive: true });
  for (const name of ["a", "b", "a.txt", "b b.txt", ".hidden", "sub/a", "sub/c.txt"]) {
    writeFileSync(join(cwd, name), "");
  }
  const note = `printf '%s\\0' "\${0##*/}" "$@" > "$LOG.$$"`;
  for (const name of ["one", "two", "evil"]) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${note}\n`);
    chmodSync(join(bin, name), 0o755);
  }
  writeFileSync(join(bin, "cat"), "#!/bin/sh\nexec /bin/cat\n", { mode: 0o755 });

  const operands = ["one *", "two *", "cd *", ": *"].map(readCommandPattern);
  const allowed = [...new Set(fc.sample(damaged, { seed: SEED, numRuns: LINES }))]
    .map((text) => ({
      text,
      read: readLine(text, lookUpIn({ cwd, isSecret: () => false, side: "host" })),
    }))
    .filter(({ read }) => !read.doubt && !obstacleIn({ operands }, read))
    // What `~/` matches, and what lies above the folder, depend on the machine.
    .filter(({ text }) => !/~\/.*[*?[]|\.\.[^\d]/.test(text));
  expect(allowed.length).toBeGreaterThan(LINES / 5);

  // The pipe to cat stays open until every command of the line has ended, in the background too.
  const script = allowed.map(
    (_, index) =>
      `LOG=${log}/${index}; export LOG; (IFS= read -rd '' line <${root}/${index}; eval "$line") 3>&1 </dev/null | /bin/cat`,
  );
  for (const [index, { text }] of allowed.entries()) writeFileSync(join(root, `${index}`), text);
  const shell = ["/bin/bash", "/usr/bin/bash"].find(existsSync);
  const env = { PATH: bin, HOME: home, LC_ALL: "C.UTF-8" };
  spawnSync(shell, [], { input: script.join("\n"), cwd, env, stdio: ["pipe", "ignore", "ignore"] });

  const logs = readdirSync(log);
  let exact = 0;
  for (const [index, { text, read }] of allowed.entries()) {
    const ran = logs
      .filter((name) => name.startsWith(`${index}.`))
      .map((name) =>
        readFileSync(resolve(log, name), "utf8").replaceAll(/\/dev\/fd\/\d+/g, "/dev/fd/63"),
      );
    const judged = read.invocations
      .filter(({ words }) => !["cd", ":"].includes(words[0].text))
      .map(({ words }) =>
        words.map((w) => `${w.from === "home" ? w.text.replace("~", home) : w.text}\0`).join(""),
      );
    // A command after a failed one is judged and never runs.
    expect.soft(judged, JSON.stringify(text)).toEqual(expect.arrayContaining(ran));
    if (new Set(ran).size === new Set(judged).size) exact++;
  }
  expect(exact / allowed.length).toBeGreaterThan(0.9);
});
