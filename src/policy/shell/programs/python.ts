import { only, onlyValues, type Program, type Run } from "./program.ts";

const tool = { set: "develop", language: "python", changesFolder: true } as const;

/** Most of these read further flags from a file that is named as @FILE. */
function files(use: "runs" | "writes") {
  return (run: Run) => {
    const words = [...run.operands, ...run.flags.flatMap(({ value }) => value ?? [])];
    run.unusual(words.filter(({ text }) => text?.startsWith("@")));
    // A test's id goes on after its file's name.
    const paths = run.operands.map((word) => ({ ...word, text: word.text?.split("::")[0] }));
    run.use(run.has("--check --diff --check-only") ? "runs" : use, paths);
  };
}

const TOX_ENVIRONMENTS =
  /^(?:(?:py[\d.]*|tests?|unit|lint|style|format|type|typing|mypy|ruff|flake8|coverage)(?:,|$))+$/;

export const python: Program[] = [
  {
    names: ["source", "."],
    set: "develop",
    style: "none",
    operands(run) {
      // Any other script could leave the shell in any state.
      const activates = /^(?:.*\/)?[\w.-]*env[\w.-]*\/bin\/activate$/;
      run.unusual(run.operands.filter(({ text }, at) => at > 0 || !activates.test(text ?? "")));
      run.use("runs", run.operands);
    },
  },
  { names: ["deactivate"], set: "develop" },
  {
    names: ["python", "python3", "pip", "pip3", "uv", "poetry", "ruff"].flatMap((name) => [
      `${name} --version`,
      `${name} -V`,
    ]),
    set: "develop",
    language: "python",
  },
  {
    ...tool,
    names: ["python -m venv", "python3 -m venv", "uv venv"],
    // It replaces files in a folder that exists, so only the usual names are ordinary.
    operands: only(/^\.?venv$/),
  },
  {
    names: ["pip", "pip3", "uv pip"].flatMap((name) =>
      ["list", "show", "freeze", "check"].map((command) => `${name} ${command}`),
    ),
    set: "develop",
    language: "python",
    flags: "-f --files --outdated --format",
    operands: only(/^\w[\w.-]*$/),
  },
  {
    ...tool,
    names: ["pytest", "py.test"],
    flags: `-x -v -q -s -l -h --verbose --quiet --exitfirst --collect-only --co --markers --fixtures
      --lf --ff --sw --last-failed --failed-first --stepwise --showlocals --no-header --no-summary
      --disable-warnings --strict-markers --doctest-modules --setup-show --full-trace --cov
      --no-cov --cov-branch --cov-append --version --help --cache-clear --runxfail --strict-config
      --disable-pytest-warnings --keep-duplicates --reuse-db`,
    // Other forms of these load any module, or write a report anywhere.
    alsoFlags:
      /^-pno:[\w.-]+$|^--cov-report=(?:term(?:-missing)?(?::skip-covered)?|html|xml|json|)$/,
    values: `-k -m -n -r -W --tb --maxfail --durations --capture --color --timeout --deselect
      --ignore --ignore-glob --log-level --log-cli-level --cov-fail-under --numprocesses --dist
      --asyncio-mode --import-mode --show-capture --durations-min -p -o --cov-report`,
    runs: "-c --rootdir --cov-config",
    writes: "--junitxml --junit-xml",
    operands(run) {
      files("runs")(run);
      onlyValues(run, "-p", /^no:[\w.-]+$/);
      onlyValues(run, "-o", /^addopts=$/);
      onlyValues(run, "--cov-report", /^(?:term(?:-missing)?|html|xml|json)$/);
    },
  },
  {
    ...tool,
    names: ["unittest"],
    flags: "-v -q -f -b --verbose --failfast",
    values: "-k -p --pattern",
    runs: "-s -t --start-directory",
    operands: "runs",
  },
  { ...tool, names: ["py_compile", "compileall"], flags: "-q", operands: "runs" },
  {
    ...tool,
    names: ["coverage report", "coverage html", "coverage xml"],
    flags: "-m --show-missing --skip-covered --fail-under",
  },
  {
    ...tool,
    names: ["ruff check", "ruff format"],
    flags: `-q -v -n -e --fix --unsafe-fixes --no-fix --check --diff --quiet --verbose --statistics
      --show-fixes --no-cache --preview --exit-zero`,
    values:
      "--select --ignore --extend-select --exclude --output-format --line-length --target-version",
    runs: "--config",
    operands: files("writes"),
  },
  {
    ...tool,
    names: ["black", "isort"],
    flags: "-q -v -S --check --check-only --diff --quiet --verbose --version",
    values: "-l --line-length --profile",
    operands: files("writes"),
  },
  {
    ...tool,
    names: ["mypy"],
    flags: `--strict --ignore-missing-imports --check-untyped-defs --show-error-codes --pretty
      --no-error-summary --no-incremental --explicit-package-bases --warn-unused-ignores --version
      --no-strict-optional --disallow-untyped-defs --show-column-numbers --namespace-packages`,
    values: "-p -m --python-version --exclude --follow-imports",
    runs: "--config-file",
    operands: files("runs"),
  },
  {
    ...tool,
    names: ["pyright", "basedpyright", "ty check", "pyrefly check"],
    flags: "--outputjson --stats --verbose --warnings --version",
    values: "--level --output-format --pythonversion --python-version",
    runs: "-p --project",
    operands: files("runs"),
  },
  {
    ...tool,
    names: ["flake8", "pylint", "pyflakes", "pycodestyle"],
    flags: "-E -q --errors-only --count --statistics --show-source --version",
    values: "--select --ignore --extend-ignore --exclude --max-line-length --disable --enable",
    operands: files("runs"),
  },
  {
    ...tool,
    names: ["python manage.py test", "python3 manage.py test"],
    flags: "--keepdb --failfast --parallel",
    values: "-k -v --tag",
    operands: "runs",
  },
  {
    ...tool,
    names: ["python manage.py check", "python3 manage.py check", "poetry check", "hatch test"],
  },
  { ...tool, names: ["ruff rule"], operands: only(/^\w[\w-]*$/) },
  {
    ...tool,
    names: ["uv sync", "uv lock", "uv tree", "poetry show"],
    flags: `-q --check --frozen --locked --dev --no-dev --all-extras --all-groups --all-packages
      --tree`,
    values: "--extra --group --depth",
  },
  {
    ...tool,
    names: ["tox"],
    flags: "-q -v -l",
    values: "-e",
    operands(run) {
      run.unusual(run.operands);
      run.tasks(run.valuesOf("-e"), TOX_ENVIRONMENTS);
    },
  },
  {
    ...tool,
    names: ["pre-commit run"],
    flags: "-a -v --all-files --files --verbose",
    operands: "runs",
  },
];
