import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/builds-folder.ts",
    // Many tests start real processes; these limits only end a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
