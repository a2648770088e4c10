import { only, type Program } from "./program.ts";

const develop = { set: "develop", changesFolder: true } as const;

const each = (program: string, commands: string) =>
  commands.split(" ").map((command) => `${program} ${command}`);

/** A package of the module. Any other would be downloaded. */
const GO_PACKAGE = /^(?:\.|\.\/(?:[\w-]+\/)*(?:[\w.-]*\w|\.\.\.)?|[\w/-]+\.go)$/;

/** Rust, Go, Java and make. */
export const compiled: Program[] = [
  {
    names: [
      ...["cargo", "rustc", "java", "javac", "mvn", "gradle", "make"].map(
        (name) => `${name} --version`,
      ),
      ...["go version", "java -version", "javac -version", "mvn -v"],
    ],
    set: "develop",
  },
  {
    ...develop,
    names: [
      ...each("cargo", "build check test clippy fmt doc bench tree metadata"),
      "cargo nextest run",
    ],
    style: "forwarding",
    flags: `-q -v -r --quiet --verbose --release --workspace --all --all-targets --all-features
      --no-default-features --lib --bins --tests --examples --benches --doc --locked --offline
      --frozen --no-run --no-fail-fast --no-deps --check --fix --allow-dirty --allow-staged
      --nocapture --no-capture --show-output --ignored --include-ignored --exact --list`,
    values: `-p -j -F -D -W -A --package --jobs --features --bin --test --example --bench --exclude
      --profile --color --message-format --test-threads --skip --depth --format-version`,
    runs: "--manifest-path",
    operands: only(/^[\w:]+$/),
  },
  { ...develop, names: ["rustfmt"], flags: "--check", values: "--edition", operands: "writes" },
  {
    ...develop,
    names: [...each("go", "build test vet fmt list"), "staticcheck"],
    style: "unbundled",
    flags: "-v -race -short -cover -json -failfast -benchmem -trimpath -m",
    values: "-run -skip -bench -benchtime -count -timeout -tags -p -parallel -covermode -coverpkg",
    writes: "-o -coverprofile",
    operands: only(GO_PACKAGE),
  },
  { ...develop, names: ["go mod tidy", "go mod verify", "go mod download"], flags: "-v" },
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
      "-q -B -o -e -am -ntp -fae --quiet --batch-mode --offline --also-make --no-transfer-progress",
    alsoFlags:
      /^-D(?:(?:it\.)?test=[\w.,#*+$!-]+|(?:skipTests|skipITs|[\w.]*[fF]ailIfNo\w+)(?:=\w+)?)$/,
    values: "-pl -T --projects",
    runs: "-f --file",
    operands: only(
      /^(?:clean|validate|compile|test-compile|test|package|verify|dependency:tree|(?:spotless|checkstyle|pmd|spotbugs):check|spotless:apply)$/,
    ),
  },
  {
    ...develop,
    names: ["gradle", "./gradlew"],
    flags: `-q -i -s --quiet --info --stacktrace --offline --continue --no-daemon --parallel
      --rerun-tasks --console --warning-mode`,
    values: "-x --tests",
    operands: only(
      /^(?::?[\w-]+:)*:?(?:clean|build|assemble|classes|check|test|lint|tasks|dependencies|detekt|compile\w*(?:Java|Kotlin)|checkstyle\w+|(?:spotless|ktlint)(?:Check|Apply|Format))$/,
    ),
  },
  {
    ...develop,
    names: ["make"],
    flags: "-k -s -B --keep-going --silent",
    attached: "-j",
    folder: "-C --directory",
    operands: only(/^(?:all|build|tests?|check|lint|format|fmt|type-?check|vet|\d+)$/),
  },
];
