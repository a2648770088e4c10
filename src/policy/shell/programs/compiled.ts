import { only, onlyValues, type Program, tasks } from "./program.ts";

const develop = { set: "develop", changesFolder: true } as const;

const each = (program: string, commands: string) =>
  commands.split(" ").map((command) => `${program} ${command}`);

/** A package of the module. Any other would be downloaded. */
const GO_PACKAGE = /^(?:all|\.|\.\/(?:\w[\w.-]*\/)*(?:[\w.-]*\w|\.\.\.)?|[\w/-]+\.go)$/;

/** Rust, Go, Java and make. */
export const compiled: Program[] = [
  {
    names: [
      ...["cargo", "rustc", "java", "javac", "mvn", "gradle", "make", "./mvnw", "./gradlew"].map(
        (name) => `${name} --version`,
      ),
      ...[
        "go version",
        "java -version",
        "javac -version",
        "mvn -v",
        "mvn -version",
        "./mvnw -version",
        "rustup show",
      ],
    ],
    set: "develop",
  },
  {
    ...develop,
    names: [
      ...each("cargo", "build check test b c t clippy fmt doc bench tree metadata"),
      "cargo nextest run",
    ],
    style: "forwarding",
    flags: `-q -v -r --quiet --verbose --release --workspace --all --all-targets --all-features
      --no-default-features --lib --bins --tests --examples --benches --doc --locked --offline
      --frozen --no-run --no-fail-fast --no-deps --check --fix --allow-dirty --allow-staged
      --nocapture --no-capture --show-output --ignored --include-ignored --exact --list -d
      --keep-going --document-private-items --duplicates`,
    values: `-p -j -F -D -W -A --package --jobs --features --bin --test --example --bench --exclude
      --profile --color --message-format --test-threads --skip --depth --format-version
      --target -i --invert`,
    runs: "--manifest-path",
    operands(run) {
      only(/^[\w:]+$/)(run);
      // Any other target is a file that names a linker.
      onlyValues(run, "--target", /^[\w-]+$/);
    },
  },
  { ...develop, names: ["rustfmt"], flags: "--check", values: "--edition", operands: "writes" },
  {
    ...develop,
    names: [...each("go", "build test vet fmt list"), "staticcheck"],
    style: "unbundled",
    flags: "-v -race -short -cover -json -failfast -benchmem -trimpath -m -deps",
    values: `-run -skip -bench -benchtime -count -timeout -tags -p -parallel -covermode -coverpkg
      -shuffle -cpu -vet -list`,
    writes: "-o -coverprofile",
    operands: only(GO_PACKAGE),
  },
  { ...develop, names: ["go mod tidy", "go mod verify", "go mod download"], flags: "-v" },
  {
    ...develop,
    names: ["go doc", "go mod graph", "go mod why"],
    style: "unbundled",
    flags: "-all -short -m",
    operands: only(/^\w[\w./-]*$/),
  },
  {
    names: ["go env"],
    set: "develop",
    // Alone, it also prints the proxy's address, which can hold a token.
    operands(run) {
      if (run.operands.length === 0) run.unusual([{ text: undefined }]);
      only(/^GO(?:PATH|ROOT|OS|ARCH|VERSION|MOD|MODCACHE|BIN)$/)(run);
    },
  },
  { ...develop, names: ["go tool cover"], style: "unbundled", reads: "-func" },
  {
    ...develop,
    names: ["gofmt", "goimports", "gofumpt"],
    style: "unbundled",
    flags: "-l -w -d -s -e",
    operands: (run) => run.use(run.has("-w") ? "writes" : "runs", run.operands),
  },
  {
    ...develop,
    names: ["golangci-lint run"],
    flags: "-v --fix --fast --new",
    values: "--timeout --new-from-rev",
    operands: only(GO_PACKAGE),
  },
  {
    ...develop,
    names: ["mvn", "./mvnw"],
    style: "unbundled",
    flags:
      "-q -B -o -e -U -am -ntp -fae --quiet --batch-mode --offline --also-make --no-transfer-progress",
    alsoFlags:
      /^-D(?:(?:it\.)?test=[\w.,#*+$!-]+|(?:skipTests|skipITs|[\w.]+\.skip|[\w.]*[fF]ailIfNo\w+)(?:=\w+)?)$/,
    values: "-pl -T --projects",
    runs: "-f --file",
    operands: tasks(
      /^(?:clean|validate|compile|test-compile|test|package|verify|dependency:tree|(?:spotless|checkstyle|pmd|spotbugs):check|spotless:apply)$/,
    ),
  },
  {
    ...develop,
    names: ["gradle", "./gradlew"],
    flags: `-q -i -s --quiet --info --stacktrace --offline --continue --no-daemon --parallel
      --rerun-tasks --no-build-cache`,
    values: "-x --tests --console --warning-mode",
    operands: tasks(
      /^(?::?[\w-]+:)*:?(?:clean|build|assemble|classes|check|test|test\w*UnitTest|(?:unit|integration)Test|lint|tasks|dependencies|detekt|compile\w*(?:Java|Kotlin)|checkstyle\w+|(?:spotless|ktlint)(?:Check|Apply|Format))$/,
    ),
  },
  {
    ...develop,
    names: ["make"],
    flags: "-k -s -B --keep-going --silent",
    attached: "-j",
    folder: "-C --directory",
    operands: tasks(
      /^(?:all|build|tests?|test-(?:unit|integration|all)|check|lint|format|fmt|type-?check|vet|\d+)$/,
    ),
  },
];
