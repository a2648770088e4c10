import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/builds-folder.ts", "test/support/what-is-missing.ts"],
    // The default leaves one core idle, and most suites spend much of their time waiting.
    maxWorkers: "100%",
    // Many tests start real processes; these limits only end a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
