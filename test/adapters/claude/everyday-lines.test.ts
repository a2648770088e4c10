import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codingProject, deciderOver, writeFiles } from "./project.ts";

const lines = (text) => text.raw[0].trim().split(/\n\s*/);

/** Decides each line in a project with a secret, and gives those whose answer is another. */
async function answeredOtherwise(answer, commands, files = {}) {
  const { cwd, gate, client } = await codingProject();
  writeFiles(cwd, { ".env": "KEY=1", ".gitignore": ".env", "src/a.ts": "", "a.py": "", ...files });
  writeFiles(cwd, { "shared/dev": "KEY=1" });
  symlinkSync("dev", join(cwd, "shared/.env.local"));
  const decide = deciderOver(gate, client, cwd);
  const wrong = [];
  for (const command of commands) {
    const action = await decide("Bash", { command });
    if (action.answer !== answer) wrong.push(`${command}  # ${action.reason.code}`);
  }
  return wrong;
}

test("a line is held where its program reads the words otherwise than they look", async () => {
  const held = lines`
    grep -r --binary-files text KEY
    find . -type f | xargs grep -v
    find . -type f | xargs grep -v -e
    find . -type f -exec grep -v {} +
    git diff /usr/share/misc .
    git diff ../project/src ../project
    git -C .. diff project/src project
    git show 'HEAD@{10:00}:.envrc'
    git log -p -- '*.tfstate'
    git branch --format --list new
    git tag --format -l v1
    git branch --list --format -- --no-list -D main
    git shortlog --since -- --output=x
    npm run --project deploy test
    npm run -t deploy
    pnpm run -w deploy test
    cargo test -- --test --logfile=askfirst.yaml
    npm test -- --retry --outputFile=../x
    tox -e publish
    awk 1 /inet/tcp/0/127.0.0.1/9
    echo x | tee /dev/fd/3 3< .git/config
    tee /dev/stdin < .git/config
    echo x 1< .git/config > /dev/stdout
    echo x < .git/config 1>&0 > /dev/stdout
    cd .git && echo x > /proc/self/cwd/config
    cat shared/.env.local
    cat /var/run/secrets/kubernetes.io/serviceaccount/token
    cat ~/.local/state/askfirst/other/keys/a
    cat ~/.config/sops/age/keys.txt
    go test -args -x
    go env -w GOFLAGS=x
    node --run deploy
    git stash
    git checkout main -- src
    uv run --env-file .env pytest
    npm install left-pad
    npm audit fix
    cargo test --target /tmp/x.json
    mvn install deploy
    make install
    sed -n '/a/{p;w x
    sed -n '1{e id;}' a.py
    time rm x
    git stash list -- --output=x
    pytest -- --basetemp=src
    NODE_OPTIONS='--no-warnings --require=./x' npm test
    npx turbo run deploy
    git symbolic-ref HEAD refs/heads/x
    xxd a.py b
  `;
  expect(await answeredOtherwise("deny", held)).toEqual([]);
});

test("what agents commonly type runs", async () => {
  const everyday = lines`
    time npm test
    npm test -- --watchAll=false --testPathPattern=auth
    npm test --silent -- -t "a b"
    npm run -s lint
    npm run build:prod
    npm run build --workspace=packages/a
    npm run test -w packages/a
    npm run test --workspaces --if-present
    npm run lint:fix && npm run type-check
    npm run
    npm ls --depth=0
    npm outdated
    npm audit
    node --run test
    pnpm -r build
    pnpm -r --parallel test
    pnpm --filter @a/web run build
    pnpm install --frozen-lockfile
    yarn install --immutable
    yarn test --watch=false
    yarn tsc --noEmit
    bun test src/a.test.ts
    npx vitest run --reporter=verbose src/a.test.ts
    npx vitest run --no-file-parallelism --pool=forks
    npx vitest --run --coverage.enabled=false
    npx jest --runTestsByPath src/a.test.ts --json
    npx jest --coverage --collectCoverageFrom='src/**/*.ts'
    npx jest --selectProjects unit --noStackTrace
    npx mocha --recursive --exit -g auth test
    npx tsc --noEmit --pretty false
    npx tsc -p tsconfig.build.json --noImplicitAny --allowJs
    npx eslint . --ext .ts,.tsx --max-warnings 0
    npx eslint src --no-warn-ignored
    npx prettier --check "src/**/*.{ts,tsx}"
    npx prettier --write src/a.ts
    npx biome check --write .
    npx playwright test --reporter=line --project=chromium
    npx turbo run test --filter=web
    npx turbo build
    npx nx test web
    npx ng test --watch=false
    npx astro check
    NODE_ENV=test npx jest
    NODE_OPTIONS=--max-old-space-size=4096 npm run build
    NODE_OPTIONS=--experimental-vm-modules npx jest
    node --test --test-reporter=spec test/
    python -m pytest tests/ -v --tb=short -p no:cacheprovider
    python3.12 -m pytest -q
    .venv/bin/python -m pytest -ra -n auto
    pytest --durations=10 --cov=src --cov-report term-missing
    pytest --cache-clear --import-mode=importlib --runxfail
    pytest --disable-pytest-warnings --show-capture=no
    pytest -o addopts="" -q
    pytest 'tests/test_a.py::test_b[x-1]'
    uv run --no-project pytest
    uv run --python 3.12 pytest
    uv run --all-packages mypy .
    uv run ruff check . --fix && uv run ruff format .
    uv sync --extra dev
    uv sync --group test --no-dev
    uv lock --check
    uv tree
    uv pip list
    poetry run pytest -q
    poetry check
    poetry show --tree
    hatch test
    pip list --outdated
    pip show -f requests
    python -m pip list
    python -m mypy src --no-strict-optional --disallow-untyped-defs --show-column-numbers
    ruff check --select I --fix -e src
    ruff rule E501
    black --check -S .
    python -m py_compile a.py
    python manage.py check
    coverage run -m pytest && coverage report -m
    tox -e py312,lint
    which python && python --version
    cargo test --workspace -- --nocapture --test-threads=1
    cargo test -p my-crate parse_
    cargo test --doc
    cargo t
    cargo check --all-targets --message-format=short 2>&1 | head -50
    cargo clippy --workspace -- -D warnings -A clippy::all
    cargo build --release --target wasm32-unknown-unknown
    cargo fmt --all -- --check
    cargo tree -i serde -d
    cargo doc --no-deps --document-private-items
    cargo check --keep-going
    RUST_BACKTRACE=1 cargo test
    RUSTFLAGS="-D warnings" cargo check
    rustup show
    go test ./... -count=1 -v -run 'TestA|TestB'
    go test ./internal/a/... -coverprofile=c.out && go tool cover -func=c.out
    go test -shuffle=on -cpu 1,2 -vet=off ./...
    go test -bench=. -benchmem ./pkg/v1.2/
    go build ./... && go vet ./...
    go build -o bin/app ./cmd/app
    go build -o /dev/null ./...
    go list -m all
    go list -deps ./...
    go env GOPATH
    go doc fmt.Println
    go mod graph
    go mod why golang.org/x/text
    gofmt -s -w .
    golangci-lint run ./...
    mvn -q -DskipTests package
    mvn test -Dtest='ATest#b' -pl core -am
    mvn -U compile
    mvn test -Dcheckstyle.skip=true -Dmaven.test.skip=false
    ./gradlew test --tests "com.a.BTest" --console plain
    ./gradlew testDebugUnitTest
    ./gradlew integrationTest --no-build-cache
    ./gradlew build -x test
    ./gradlew --version
    ./mvnw -version
    make test-unit
    make -j4 build
    git status --porcelain=v1 -uall
    git status -sb
    git log --oneline --graph --decorate -20
    git log -1 --format=%B
    git log --since="2 weeks ago" --author=me --stat
    git log --diff-filter=D --summary
    git log origin/main..HEAD --oneline
    git log @{u}..
    git log --oneline --ancestry-path --simplify-by-decoration a..b
    git diff HEAD~1 -- src/a.ts
    git diff HEAD .
    git diff main...HEAD --name-only
    git diff --cached --stat
    git diff -- . ':!package-lock.json'
    git diff --ignore-cr-at-eol --word-diff=color
    git diff-tree --no-commit-id --name-only -r HEAD
    git show --stat HEAD
    git show stash@{0}
    git branch -vv
    git branch --sort -committerdate
    git rev-parse --abbrev-ref HEAD
    git rev-list --count HEAD
    git symbolic-ref --short HEAD
    git name-rev HEAD
    git cherry -v main
    git count-objects -vH
    git describe --tags --abbrev=0
    git shortlog -sn --since 1.month
    git blame -L 10,20 src/a.ts
    git ls-files | head -50
    git ls-files | wc -l
    git check-ignore -v .env
    git config --get remote.origin.url
    git tag --sort=-v:refname | head
    git add src/a.ts && git commit -m "a" -m "b"
    git fetch origin main
    git checkout -b feat/a-b
    ls -la
    ls -lah src/ 2>/dev/null || echo none
    ls -lS --time-style=long-iso
    cat package.json | jq '.scripts'
    head -50 a.py; echo ---; tail -n +5 a.py
    wc -l src/*.ts
    sed -n '1,50p;100,120p' a.py
    sed -n '/def a/,/^def /p' a.py
    sed -i 's/a/b/g' a.py
    awk 'NR>=10 && NR<=20' a.py
    awk -F: '{print $1}' a.py | sort | uniq -c | sort -rn | head
    grep -rn -- "--flag" src
    grep -rnE "a|b" --include=*.ts src
    grep -rn TODO . --include=*.py --exclude-dir={node_modules,.venv}
    grep -n -A5 -B2 "def " a.py
    grep -c "" a.py
    grep -rlZ a src
    rg -n "a" -g '*.ts' -g '!*.test.ts'
    rg --type py -C3 "a"
    rg --files | head
    find . -type f -name "*.py" -not -path "./.venv/*" | head -20
    find . -path ./node_modules -prune -o -name '*.ts' -print
    find . -name "*.py" -exec wc -l {} +
    tree -L 2 -I node_modules
    du -sh *
    nl -ba a.py | sed -n 1,20p
    xxd a.py | head
    command -v node
    test -f a.py && echo yes
    echo "exit: $?"
    pwd && ls
    free -h
    sha256sum a.py
    npm test 2>&1 | tee test.log
    npm test > /dev/null 2>&1; echo $?
    npm test &> out.log
    echo done >&2
    npm test < /dev/null
  `;
  expect(await answeredOtherwise(undefined, everyday)).toEqual([]);
});

test("a search passes a package manager's settings only if they can hold no credential", async () => {
  const search = ["rg --hidden -g '!shared' a", "grep -rn a packages"];
  const plain = {
    "packages/a/.npmrc": "# Keep installs alike\nauto-install-peers=true\nnode-linker=hoisted\n",
    "packages/a/.yarnrc.yml": "nodeLinker: node-modules\n\nyarnPath: .yarn/releases/yarn-4.cjs\n",
  };
  expect(await answeredOtherwise(undefined, search, plain)).toEqual([]);
  for (const line of ["//r.example/:_authToken=abc", "# _auth=abc", "registry=https://a:b@r/"]) {
    const files = { "packages/a/.npmrc": `save-exact=true\n${line}\n` };
    expect(await answeredOtherwise("deny", search, files), line).toEqual([]);
  }
});

test("a secret that is a link to a file of another name asks as a path argument too", async () => {
  const { cwd, gate, client } = await codingProject();
  writeFiles(cwd, { "dotfiles/kube/config": "" });
  symlinkSync("dotfiles/kube", join(cwd, ".kube"));
  const decide = deciderOver(gate, client, cwd);
  expect((await decide("Read", { file_path: join(cwd, ".kube/config") })).answer).toBe("deny");
});
