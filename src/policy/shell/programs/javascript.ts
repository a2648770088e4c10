import { namesIn } from "../flags.ts";
import { only, type Program, type Run, tasks } from "./program.ts";

const develop = { set: "develop", changesFolder: true } as const;

/** A tool is called by its name, or through a package manager that finds it in the project. */
function tool(...names: string[]) {
  const through = names.flatMap((name) => [name, `pnpm ${name}`, `yarn ${name}`]);
  return { ...develop, language: "js", names: through } as const;
}

const TESTS = {
  flags: `-u -i -h --run --coverage --silent --verbose --update --updateSnapshot --passWithNoTests
    --runInBand --ci --watch --watchAll --no-watch --no-coverage --no-cache --no-color --changed
    --bail --listTests --detectOpenHandles --forceExit --onlyChanged --findRelatedTests --help
    --version --json --runTestsByPath --noStackTrace --no-file-parallelism --coverage.enabled
    --typecheck --recursive --exit --showConfig --logHeapUsage`,
  values: `-t --testNamePattern --testPathPattern --testPathPatterns --maxWorkers --testTimeout
    --project --shard -g --grep --timeout --retry --selectProjects --collectCoverageFrom --exclude
    --testPathIgnorePatterns`,
  runs: "-c --config --root --dir --reporter --pool",
  writes: "--outputFile",
};

const LINTS = {
  flags: `--fix --fix-dry-run --quiet --cache --check --write --list-different --ignore-unknown
    --report-unused-disable-directives --no-error-on-unmatched-pattern --no-color --help --version
    --no-warn-ignored`,
  values: "--ext --max-warnings --log-level --ignore-pattern",
};

const TYPES = {
  flags: `-b -v --build --noEmit --pretty --strict --skipLibCheck --incremental --listFiles
    --showConfig --noUnusedLocals --noUnusedParameters --esModuleInterop --declaration --verbose
    --force --version --noImplicitAny --strictNullChecks --allowJs --checkJs --isolatedModules
    --resolveJsonModule --listFilesOnly --noErrorTruncation`,
  values: "--target --module --moduleResolution --lib --jsx",
};

/** A formatter's operands are files that it may rewrite. */
function formats(run: Run): void {
  run.use(run.has("-w --write --fix --apply") ? "writes" : "runs", run.operands);
}

const SCRIPT =
  /^(?:build(?::(?:prod|production|dev|types|lib|client|server))?|(?:tests?|lint|format|fmt|check|type-?check|types|tsc|coverage)(?::[\w-]+)*)$/;
/** Those that are often called without `run`. */
const SCRIPTS = namesIn(`test build lint format fmt check typecheck type-check lint:fix format:check
  test:unit test:run test:ci test:e2e test:integration test:coverage`);

/** What a script is given goes to a tool that is not known, so it gets the flags of all of them. */
const script = {
  ...develop,
  style: "forwarding",
  flags: `-s --if-present --workspaces ${TESTS.flags} ${LINTS.flags} ${TYPES.flags}`,
  values: `${TESTS.values} ${LINTS.values} --filter --workspace`,
  runs: `${TESTS.runs} -w`,
  writes: TESTS.writes,
} as const;

function runsScript(run: Run): void {
  const [name, ...rest] = run.operands;
  // Package managers differ on which flags take a value, so none that may can precede the name.
  const first = run.words.find(({ text = "" }) => !/^(?:-s|--silent|--if-present)$/.test(text));
  if (first && first !== name) run.unusual([first]);
  if (name) run.tasks([name], SCRIPT);
  formats({ ...run, operands: rest });
}

export const javascript: Program[] = [
  {
    ...script,
    names: ["npm run", "npm run-script", "pnpm run", "yarn run", "bun run"],
    operands: runsScript,
  },
  {
    ...script,
    names: [
      ...["npm test", "npm t", "bun test"],
      ...SCRIPTS.flatMap((name) => [`pnpm ${name}`, `yarn ${name}`]),
    ],
    operands: formats,
  },
  { ...develop, names: ["node --run"], operands: tasks(SCRIPT) },
  {
    ...tool("turbo run", "turbo build", "turbo test", "turbo lint", "turbo typecheck"),
    flags: "--force --continue --affected",
    values: "-F --filter --concurrency",
    operands: tasks(SCRIPT),
  },
  {
    ...tool("nx test", "nx lint", "nx build", "ng test", "ng lint", "ng build"),
    flags: "--watch --no-watch --fix --skip-nx-cache",
    operands: only(/^\w[\w-]*$/),
  },
  {
    ...develop,
    names: [
      ...["npm ci", "yarn install --immutable"],
      ...["pnpm", "yarn", "bun"].map((name) => `${name} install --frozen-lockfile`),
    ],
    flags: "--ignore-scripts --silent --no-audit --no-fund",
  },
  {
    names: ["npm outdated", "npm audit", "pnpm outdated", "pnpm audit"],
    set: "develop",
    flags: "--json --omit --audit-level",
  },
  {
    names: ["npm ls", "npm list", "npm explain", "pnpm ls", "pnpm list", "pnpm why", "yarn why"],
    set: "develop",
    flags: "--all --json --depth",
    operands: only(/^[@\w][\w@./-]*$/),
  },
  {
    names: ["node", "npm", "pnpm", "yarn", "bun", "deno"].flatMap((name) => [
      `${name} --version`,
      `${name} -v`,
    ]),
    set: "develop",
  },
  {
    ...develop,
    names: ["node --test", "node --check"],
    flags: "--test-only --experimental-test-coverage",
    alsoFlags: /^--test-reporter=(?:spec|tap|dot)$/,
    values: "--test-name-pattern",
    operands: "runs",
  },
  { ...tool("vitest", "jest", "mocha"), ...TESTS, operands: "runs" },
  {
    ...tool("playwright test"),
    flags: "-x --list --quiet --last-failed --pass-with-no-tests",
    values: "-g -j --grep --grep-invert --project --workers --retries --timeout --shard",
    runs: "-c --config --reporter",
    operands: "runs",
  },
  {
    ...tool("tsc", "vue-tsc", "tsgo"),
    ...TYPES,
    style: "unbundled",
    runs: "-p --project",
    writes: "--outFile --outDir --declarationDir --tsBuildInfoFile",
    // @FILE stands for the flags in that file.
    operands(run) {
      run.unusual(run.operands.filter(({ text }) => text?.startsWith("@")));
      run.use("runs", run.operands);
    },
  },
  {
    ...tool("eslint", "oxlint", "stylelint", "next lint"),
    ...LINTS,
    runs: "-c --config -f --format",
    writes: "-o --output-file",
    operands: formats,
  },
  {
    ...tool("prettier"),
    ...LINTS,
    flags: `-c -w -l -u ${LINTS.flags}`,
    runs: "--config --ignore-path",
    operands: formats,
  },
  {
    ...tool(
      ...["check", "ci", "lint", "format"].flatMap((each) => [
        `biome ${each}`,
        `@biomejs/biome ${each}`,
      ]),
    ),
    flags: `--write --fix --apply --unsafe --changed --staged --verbose --error-on-warnings --colors
      --reporter --max-diagnostics --diagnostic-level`,
    operands: formats,
  },
  {
    ...tool("vite build", "next build", "svelte-check", "astro check", "astro build"),
    values: "--mode",
  },
  {
    ...develop,
    names: ["deno test", "deno lint", "deno fmt", "deno check"],
    flags: "-q --check --quiet",
    values: "--filter",
    operands: only(/^[\w.][\w/-]*(?:\.\w+)*$/),
  },
];
