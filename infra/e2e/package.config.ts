import { defineConfig } from "vitest/config";

/** Installing the package takes minutes, so it has a command of its own. */
export default defineConfig({
  test: { include: ["infra/e2e/src/package.check.ts"], testTimeout: 900_000, hookTimeout: 120_000 },
});
