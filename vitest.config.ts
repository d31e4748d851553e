import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "infra/e2e/src/harness/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Tests wait on conditions, and must pass on a loaded machine.
    expect: { poll: { timeout: 30_000 } },
  },
});
