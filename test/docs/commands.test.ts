// Shell snippets start servers and need accounts, so they are not run. What they name must exist.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { root } from "../support/build.ts";
import { everyHelp } from "../surface/help.ts";
import { pages, readPage } from "./pages.ts";

const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
let helps = new Map();
beforeAll(async () => {
  helps = await everyHelp();
});

/** Each flag in a command's help, and whether it takes a value. */
function flagsOf(command) {
  const lines = helps.get(command)?.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( <)?/gm) ?? [];
  return [...lines].map(([, flag, value]) => [flag, value !== undefined]);
}

/** Follows the words after `askfirst` to a command, and lists those that it does not know. */
function read(line) {
  const [own] = line.replace(/"[^"]*"|'[^']*'/g, "TEXT").split(/ (?:--|[#|&>]\S*)(?: |$)|[);]/);
  const words = own.replace(/[[\]]/g, "").split(" ").filter(Boolean);
  const unknown = [];
  let command = "";
  while (words.length > 0) {
    const word = words.shift();
    const next = `${command} ${word}`.trim();
    if (word.startsWith("--")) {
      // A group on its own runs its `list`.
      const flags = new Map([...flagsOf(command), ...flagsOf(`${command} list`)]);
      if (!flags.has(word.split("=")[0])) unknown.push(word);
      if (flags.get(word)) words.shift();
    } else if (helps.has(next)) {
      command = next;
    } else if (/^[a-z][a-z-]*$/.test(word) && word !== "help" && isGroup(command)) {
      unknown.push(word);
    }
  }
  return { command, unknown };
}

const isGroup = (command) => command === "" || /^Commands:/m.test(helps.get(command));

/** The command lines in a page. The reference to the command line leaves out the program's name. */
function linesOf({ path, snippets, spans }) {
  const code = snippets.flatMap(({ language, code }) => {
    if (language === "sh") return code.replace(/\\\n/g, " ").split("\n");
    const args = language === "json" && /\/askfirst",\s*"args": (\[.*?\])/s.exec(code);
    return args ? [["askfirst", ...JSON.parse(args[1])].join(" ")] : [];
  });
  const whole = [...code, ...spans].flatMap((line) =>
    [...line.matchAll(/(?<=(?:^|npx --no-install |\$\(|[|&;] |=\S+ |-- )askfirst ).*/g)].map(
      ([rest]) => rest,
    ),
  );
  const bare = spans.filter((span) => helps.has(span.split(" ")[0]));
  return path === "docs/cli.md" ? [...whole, ...bare] : whole;
}

test.each(pages)("every command, flag and script in $path exists", (page) => {
  const known = new Map([...helps.keys()].flatMap(flagsOf));
  const inLines = linesOf(page).flatMap((line) =>
    read(line).unknown.map((word) => `${word} in ${line}`),
  );
  const alone = page.spans
    .flatMap((span) => /^--[a-z][\w-]*/.exec(span) ?? [])
    .filter((flag) => !known.has(flag));
  const text = [...page.spans, ...page.snippets.map(({ code }) => code)].join("\n");
  const run = [...text.matchAll(/npm run (?:-s |--silent )?([\w:]+)/g)].map(([, name]) => name);
  expect([...inLines, ...alone, ...run.filter((name) => !scripts[name])]).toEqual([]);
});

const examples = readdirSync(join(root, "examples"), { recursive: true })
  .filter((path) => path.endsWith("README.md") && !path.includes("node_modules"))
  .map((path) => ({ path: join("examples", path) }));

test.each([...pages, ...examples])("$path fetches no askfirst from a registry", ({ path }) => {
  const fetching =
    /(?:npx(?: -y| --yes)?|bunx|dlx|npm (?:i|install|exec)(?: -\S+)*|(?:yarn|pnpm) add) askfirst\b(?!-)|"npx",\s*"args": \[\s*(?:"-y",\s*)?"askfirst"/g;
  expect(readFileSync(join(root, path), "utf8").match(fetching)).toBeNull();
});

test("a misspelt command or flag is found", () => {
  expect(read("polcy check").unknown).toContain("polcy");
  expect(read("--data here policy chek").unknown).toEqual(["chek"]);
  expect(read("serve --prot 80 [--host H] -- --other").unknown).toEqual(["--prot"]);
});

test("docs/cli.md names every command", () => {
  const named = linesOf(readPage("docs/cli.md")).map((line) => read(line).command);
  const isNamed = (command) =>
    named.includes(command) || named.includes(command.replace(/ list$/, ""));
  expect([...helps.keys()].filter((command) => !isGroup(command) && !isNamed(command))).toEqual([]);
});
