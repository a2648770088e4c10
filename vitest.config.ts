import { defineConfig } from "vitest/config";

/** The decision, the commands and the API. */
const core = [
  "test/{json,policy,origins,lifecycle,grants,audit,server}/**/*.test.ts",
  "test/client/{same,executor}.test.ts",
  "test/{field-cases,testing}.test.ts",
];

/** Those among them that need a build, or start many processes. */
const slow = [
  "test/server/eval.test.ts",
  "test/policy/{shell-differential,parser-loading}.test.ts",
];

/** These mock a module, so each needs a worker of its own. All others load the source once. */
const mocking = ["test/operations/{node,health}.test.ts", "test/store/clock.test.ts"];

const fast = [{ name: "core", include: core, exclude: slow, isolate: false }];
const all = [
  { name: "shared", include: ["test/**/*.test.ts"], exclude: mocking, isolate: false },
  { name: "mocking", include: mocking },
];

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup:
      mode === "fast"
        ? []
        : ["builds-folder", "shared-cluster", "what-is-missing"].map(
            (name) => `test/support/${name}.ts`,
          ),
    // The default leaves one core idle, and most suites spend much of their time waiting.
    maxWorkers: "100%",
    projects: (mode === "fast" ? fast : all).map((suite) => ({
      test: {
        ...suite,
        restoreMocks: true,
        unstubEnvs: true,
        // Many tests start real processes; these limits only end a hang.
        testTimeout: 120_000,
        hookTimeout: 120_000,
      },
    })),
  },
}));
