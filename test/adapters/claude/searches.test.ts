// Each line also runs for real, with ripgrep as Claude Code ships it, on files that only say SECRET.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { codingProject, deciderOver, writeFiles } from "./project.ts";

const claude = resolve(
  `node_modules/@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
);

const searches = String.raw`
  grep -r x .
  grep -r x
  grep -r x src
  grep -R x src
  grep -rl x .
  grep -rc x .
  grep -r x . --include='*.ts'
  grep -r x . --include '*.key'
  grep -r x . --exclude-dir=deploy --exclude-dir=build --exclude-dir=.git --exclude='.env*'
  grep -r x . --exclude-dir=deploy
  grep x src/*
  grep x src/*.ts
  grep -e x -r deploy
  rg x .
  rg x src
  rg -L x src
  rg x . -g '!deploy'
  rg x . -g '!deploy' --hidden
  rg x . -g '!deploy' --hidden -g '!.env.shared'
  rg x . -g '!deploy' -u
  rg x . -g '*.ts'
  rg x . -g 'src/**'
  rg x . -g '.env'
  rg x . -g '*'
  rg x . -t ts
  rg x build
  rg -l x .
  git grep x
  git grep x -- '*.ts'
  git grep x src/
  find . -name '*.ts' | xargs grep x
  find . \( -name '*.ts' -o -name '*.md' \) -exec cat {} +
  find . ! -name '*.ts' -type f -exec cat {} +
  find src -exec grep -s x {} +
  find . -name deploy -exec grep -r x {} +
  git ls-files | xargs cat
  git ls-files '*.ts' | xargs cat
  diff -rN deploy docs
  cd src && grep -r x ..
`;

test.skipIf(!existsSync(claude))(
  "a search asks exactly when it would print from a secret",
  async () => {
    const { cwd, gate, client } = await codingProject();
    const secret = "x SECRET\n";
    writeFiles(cwd, {
      ...{
        ".env": secret,
        ".env.shared": secret,
        "deploy/tls.key": secret,
        "build/id_rsa": secret,
      },
      ...{
        ".gitignore": ".env\nbuild/\n",
        "src/a.ts": "x\n",
        "docs/a.md": "x\n",
        ".env.example": "x\n",
      },
      "node_modules/a/test.pem": "x\n",
    });
    symlinkSync("../.env", join(cwd, "src/settings"));
    execFileSync("sh", ["-c", "git init -q && git add src/a.ts docs deploy"], { cwd });
    const bin = join(cwd, "../bin");
    mkdirSync(bin);
    symlinkSync(claude, join(bin, "rg"));
    const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin };

    const decide = deciderOver(gate, client, cwd);
    for (const command of searches.trim().split(/\n\s*/)) {
      const { stdout } = spawnSync("bash", ["-c", command], { cwd, env, encoding: "utf8" });
      expect.soft(stdout, command).not.toBe("");
      const { state } = await decide("Bash", { command });
      expect.soft(state, command).toBe(stdout.includes("SECRET") ? "pending" : "running");
    }
  },
);

test("a policy adds to the secret files, and takes one off", async () => {
  const { cwd, gate, client } = await codingProject(`
    version: 1
    secretFiles: ["*.tfvars", "!.env.test"]
    tools:
      Read: { class: read, approvers: developer, args: { file_path: path } }
      Grep: { class: read, approvers: developer }
  `);
  writeFiles(cwd, { "infra/prod.tfvars": "", "test/.env.test": "" });
  const decide = deciderOver(gate, client, cwd);
  const grep = (path) => decide("Grep", { pattern: "x", path, output_mode: "content" });
  expect((await decide("Read", { file_path: "infra/prod.tfvars" })).state).toBe("pending");
  expect((await decide("Read", { file_path: "test/.env.test" })).state).toBe("running");
  expect([(await grep("infra")).state, (await grep("test")).state]).toEqual(["pending", "running"]);
});
