import { join } from "node:path";
import { type Comparison, compareRuns, formatRate, readRun } from "@onceward/evals";
import { readText } from "../config/read-text.ts";
import { exitCodes } from "../exit.ts";
import type { JsonOptions } from "../options.ts";
import { print, table } from "../output.ts";

/** Each run is named by its folder, or by its run.json. */
export async function compareEvals(
  before: string,
  after: string,
  options: JsonOptions & { failOn: string[] },
): Promise<void> {
  async function load(path: string) {
    const file = path.endsWith(".json") ? path : join(path, "run.json");
    return readRun(await readText(file), file);
  }
  const comparison = compareRuns(await load(before), await load(after));
  print(options, comparison, describe);
  if (options.failOn.includes(comparison.verdict)) process.exitCode = exitCodes.failed;
}

function describe({ verdict, paired, unpaired, changes }: Comparison): string {
  const rows = Object.entries(changes).flatMap(([measure, change]) => (change ? { measure, ...change } : []));
  const lines = table(rows, {
    measure: ({ measure }) => measure,
    before: ({ before }) => formatRate(before),
    after: ({ after }) => formatRate(after),
    "rows up": ({ rose }) => rose.length,
    "rows down": ({ fell }) => fell.length,
    p: ({ p }) => (p < 0.001 ? "<0.001" : p.toFixed(3)),
  });
  return `${lines}\n\nVerdict on ${paired} paired rows${unpaired > 0 ? ` (${unpaired} left out)` : ""}: ${verdict}`;
}
