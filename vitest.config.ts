import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";

const faultRun = "infra/chaos/src/chaos.test.ts";

export default defineConfig({
  test: {
    globalSetup: "infra/e2e/src/harness/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Tests wait on conditions, and must pass on a loaded machine.
    expect: { poll: { timeout: 30_000 } },
    // Each whole-system file runs several processes of its own, but spends much of its time waiting.
    maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
    projects: [
      { extends: true, test: { name: "tests", exclude: [...defaultExclude, faultRun] } },
      // It needs the machine to itself.
      { extends: true, test: { name: "faults", include: [faultRun], sequence: { groupOrder: 1 } } },
    ],
  },
});
