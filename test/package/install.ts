// Installs the package as a stranger would, into an empty folder, and uses it there.
//   npm run test:package                  from a tarball of this checkout
//   npm run test:package -- git+file://…  from anything else that npm can install
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const folder = mkdtempSync(join(tmpdir(), "askfirst-install-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));

// `npm run` describes this checkout in the environment, and a stranger's shell does not.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(ASKFIRST_|npm_config_local_prefix)/.test(name),
  ),
);
const tool = (name) => join(root, "node_modules/.bin", name);

function run(program, args, cwd = folder) {
  try {
    return execFileSync(program, args, { cwd, env, encoding: "utf8", timeout: 600_000 });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

const install = (...specs) =>
  run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", ...specs]);
const atOurVersion = (name) => `${name}@${manifest.devDependencies[name]}`;

function pack() {
  run("npm", ["pack", "--loglevel=error", "--pack-destination", folder], root);
  const tarball = join(folder, `askfirst-${manifest.version}.tgz`);
  run(tool("publint"), ["--strict", tarball]);
  return tarball;
}

function holdsOnlyTheBuild() {
  const installed = join(folder, "node_modules/askfirst");
  const sources = new Set(readdirSync(join(root, "src"), { recursive: true }));
  const belongs = (path) =>
    /^(package\.json|(README|CHANGELOG|SECURITY)\.md|LICENSE|dist|(docs|dist\/console|node_modules)(\/.*)?)$/.test(
      path,
    ) ||
    (path.startsWith("dist/") && sources.has(path.slice(5).replace(/\.(js|d\.ts)$/, ".ts")));
  assert.deepEqual(
    readdirSync(installed, { recursive: true }).filter((path) => !belongs(path)),
    [],
  );
}

async function demoServesItsConsole() {
  assert.match(run("npx", ["--no", "askfirst", "demo", "--auto"]), /refund of \$432\.18 to c_88/);
  const demo = spawn("node_modules/.bin/askfirst", ["demo", "--no-open"], {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 120_000,
  });
  const exit = once(demo, "exit");
  try {
    const link = await Promise.race([
      new Promise((resolve) =>
        createInterface(demo.stdout).on("line", (line) => {
          if (line.trim().startsWith("http://")) resolve(line.trim());
        }),
      ),
      exit.then(() => assert.fail("The demo ended without a link.")),
    ]);
    const page = await (await fetch(link)).text();
    const assets = page.match(/assets\/[\w.-]+/g) ?? [];
    assert.ok(
      assets.some((path) => path.endsWith(".js")),
      page,
    );
    for (const path of assets) {
      const reply = await fetch(new URL(`/${path}`, link));
      assert.ok(reply.ok && !reply.headers.get("content-type").includes("html"), path);
      await reply.arrayBuffer();
    }
  } finally {
    demo.kill("SIGINT");
    await exit;
  }
}

/** Follows the getting-started page that was installed. */
function firstCallIsApproved() {
  const page = readFileSync(join(folder, "node_modules/askfirst/docs/getting-started.md"), "utf8");
  const own = mkdtempSync(join(folder, "first-"));
  const askfirst = (...args) => run(join(folder, "node_modules/.bin/askfirst"), args, own);
  const states = () => run(process.execPath, ["agent.mjs"], own).match(/^\w+/gm);
  writeFileSync(join(own, "agent.mjs"), /```js\n(.*?)```/s.exec(page)[1]);
  const [token] = /\baf\w_[\w-]+/.exec(askfirst("init", "--email", "you@example.com"));
  assert.deepEqual(states(), ["succeeded", "pending"]);
  const [id] = /act_\w+/.exec(askfirst("pending", "--token", token));
  askfirst("approve", id, "--token", token);
  assert.deepEqual(states(), ["succeeded", "succeeded"]);
}

/** Compiles one of the consumer's programs strictly, and runs it. */
function use(program, skipLibCheck) {
  const compilerOptions = {
    module: "nodenext",
    target: "es2023",
    lib: ["es2023"],
    types: ["node"],
    strict: true,
    noUncheckedIndexedAccess: true,
    skipLibCheck,
  };
  const project = { compilerOptions, files: [`${program}.ts`] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(project));
  run(tool("tsc"), ["-p", "."]);
  run(process.execPath, [`${program}.js`]);
}

async function step(name, work) {
  await work();
  console.log(`ok on Node ${process.versions.node}: ${name}`);
}

const spec = process.argv[2] ?? pack();
writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
cpSync(join(root, "test/package/consumer"), folder, { recursive: true });
await step("it installs", () => install(spec, atOurVersion("@types/node")));
await step("it holds only the build and the manual", holdsOnlyTheBuild);
await step("the getting-started page leads to an approved call", firstCallIsApproved);
await step("the demo runs and serves its console", demoServesItsConsole);
await step("it works with no framework, and its own types check", () => use("plain", false));
await step("the adapters work with their frameworks", () => {
  install(...Object.keys(manifest.peerDependencies).map(atOurVersion));
  use("frameworks", true);
});
