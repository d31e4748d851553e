import { scratchDirectory } from "./scratch.ts";

export function setup(): void {
  process.env.ONCEWARD_TEST_RUN = scratchDirectory();
}
