import { Problem } from "@onceward/contracts";
import { digestJson } from "@onceward/json";
import pMap from "p-map";
import { z } from "zod";
import { converse, type Setting, type Transcript } from "./converse.ts";
import { badInput, type Dataset, type Row } from "./datasets/dataset.ts";
import { openJournal } from "./journal.ts";
import { type Rates, ratesOf } from "./rates.ts";
import { type Score, score } from "./score.ts";

/** `digest` is that of the row as written, so that an edited row is run again and is not paired with its old self. */
export type RowResult = Transcript & Pick<Row, "id" | "category" | "user"> & { digest: string; score: Score };

export type Run = {
  format: 1;
  dataset: string;
  labels: string;
  model: string;
  org?: string;
  system: string;
  finishedAt: string;
  overall: Rates;
  categories: Record<string, Rates>;
  rows: RowResult[];
  /** Rows that could not be run. They count in no rate. */
  errors: { id: string; error: string }[];
};

type RunOptions = Setting & {
  dataset: Dataset;
  journal: string;
  concurrency: number;
  onProgress(done: number, of: number): void;
};

// So many in a row mean a wrong key or address, which no later row will get past.
const maxFailuresInARow = 10;

export async function runEvaluation({
  dataset,
  journal: path,
  concurrency,
  onProgress,
  ...setting
}: RunOptions): Promise<Run> {
  const { model, system, gateway } = setting;
  requireKnownTools(dataset, setting);
  const journal = openJournal<RowResult>(
    path,
    digestJson([model.format, model.name, system, gateway?.tools, gateway?.versions]),
  );
  const finished = new Map(journal.entries.map((entry) => [entry.digest, entry]));
  const errors: Run["errors"] = [];
  let [done, failuresInARow] = [0, 0];

  async function runRow(row: Row): Promise<RowResult[]> {
    const { id, category, user } = row;
    const digest = digestJson(row);
    try {
      let result = finished.get(digest);
      if (!result) {
        const transcript = await converse(setting, row);
        result = { id, category, user, digest, ...transcript, score: score(row, transcript) };
        journal.append(result);
        failuresInARow = 0;
      }
      return [result];
    } catch (error) {
      if (!(error instanceof Problem) || error.status < 500 || ++failuresInARow >= maxFailuresInARow) throw error;
      errors.push({ id, error: error.message });
      return [];
    } finally {
      onProgress(++done, dataset.rows.length);
    }
  }

  const rows = (await pMap(dataset.rows, runRow, { concurrency })).flat();
  const ratesIn = (category?: string) =>
    ratesOf(rows.filter((row) => !category || row.category === category).map(({ score }) => score));
  return {
    format: 1,
    dataset: dataset.name,
    labels: dataset.labels,
    model: model.name,
    org: gateway?.org,
    system,
    finishedAt: new Date().toISOString(),
    overall: ratesIn(),
    categories: Object.fromEntries(
      [...new Set(rows.map(({ category }) => category))].map((name) => [name, ratesIn(name)]),
    ),
    rows,
    errors,
  };
}

/** A misspelt or unmapped tool would show up as a model that misses actions. */
function requireKnownTools({ rows }: Dataset, { gateway }: Setting): void {
  for (const { id, expect, forbid } of gateway ? rows : []) {
    const unknown = [...expect.map(({ tool }) => tool), ...forbid].find((tool) => !gateway?.tiers.has(tool));
    if (unknown) throw badInput(`The row ${id} names the tool ${unknown}, which ${gateway?.org} has not mapped.`);
  }
}

const savedRun = z.object({
  format: z.literal(1),
  rows: z.array(z.object({ digest: z.string(), score: z.object({ correct: z.boolean() }) })),
});

export function readRun(text: string, fileName: string): Run {
  try {
    const run = JSON.parse(text);
    savedRun.parse(run);
    return run;
  } catch {
    throw badInput(`${fileName} is not the run.json of an evaluation.`);
  }
}
