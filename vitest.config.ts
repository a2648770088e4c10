import { defineConfig } from "vitest/config";

/** The decision, the commands and the API. They mock no module, so a worker loads the source once. */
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

const others = "test/**/*.test.ts";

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
    projects: [
      { name: "core", include: core, exclude: slow, isolate: false },
      { name: "slow", include: slow },
      { name: "surfaces", include: [others], exclude: core },
    ]
      .slice(0, mode === "fast" ? 1 : undefined)
      // Many tests start real processes; these limits only end a hang.
      .map((suite) => ({ test: { ...suite, testTimeout: 120_000, hookTimeout: 120_000 } })),
  },
}));
