import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitUntil } from "@onceward/stack";
import { scratchDirectory } from "./scratch.ts";

/** Has `fill` prepare a directory for the first worker that asks. The run's other workers wait for it. */
export async function oncePerRun(name: string, fill: (directory: string) => Promise<unknown>): Promise<string> {
  process.env.ONCEWARD_TEST_RUN ??= scratchDirectory();
  const directory = join(process.env.ONCEWARD_TEST_RUN, name);
  const outcomeFile = `${directory}.outcome`;
  const isFirst = mkdirSync(directory, { recursive: true, mode: 0o700 }) !== undefined;
  if (isFirst) {
    const outcome = await fill(directory).then(() => "done", String);
    writeFileSync(outcomeFile, outcome);
  }
  const outcome = () => (existsSync(outcomeFile) ? readFileSync(outcomeFile, "utf8") : "");
  await waitUntil(name, outcome, 600_000);
  if (outcome() !== "done") throw new Error(outcome());
  return directory;
}
