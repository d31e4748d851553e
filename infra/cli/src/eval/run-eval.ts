import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import {
  anthropicModel,
  type Dataset,
  formatRate,
  measureTitles,
  openAiModel,
  openGateway,
  type Run,
  readBfcl,
  readDataset,
  reportPage,
  runEvaluation,
} from "@onceward/evals";
import { apiFromEnvironment } from "../api.ts";
import { readText } from "../config/read-text.ts";
import { CommandError, exitCodes } from "../exit.ts";
import type { JsonOptions } from "../options.ts";
import { print, table } from "../output.ts";

type Options = JsonOptions & {
  dataset: string;
  answers?: string;
  prompt?: string;
  org?: string;
  model: string;
  api: "openai" | "anthropic";
  modelUrl?: string;
  out: string;
  concurrency: number;
};

export async function runEval(options: Options): Promise<void> {
  const { org, out, concurrency } = options;
  const dataset = await loadDataset(options);
  const system = options.prompt ? await readText(options.prompt) : "";
  const connect = options.api === "anthropic" ? anthropicModel : openAiModel;
  const model = connect({ name: options.model, url: options.modelUrl, key: process.env.ONCEWARD_MODEL_KEY });
  const needsCatalogue = dataset.rows.some(({ tools }) => !tools);
  if (needsCatalogue && !org) throw new CommandError("Name the organisation whose catalogue to use, with --org.");
  const gateway = needsCatalogue && org ? await openGateway(apiFromEnvironment(), org, model) : undefined;

  await mkdir(out, { recursive: true });
  const run = await runEvaluation({
    dataset,
    model,
    system,
    gateway,
    concurrency,
    journal: join(out, "rows.jsonl"),
    onProgress,
  });
  await writeFile(join(out, "run.json"), JSON.stringify(run, null, 2));
  await writeFile(join(out, "report.html"), reportPage(run));
  print(
    options,
    run,
    (run) => `${ratesTable(run)}\n\nIn brackets, the 95% interval. The report is ${join(out, "report.html")}`,
  );

  const [first] = run.errors;
  if (!first) return;
  throw new CommandError(
    `${run.errors.length} rows could not be run. Run the same command to try them again.\n${first.id}: ${first.error}`,
    exitCodes.failed,
  );
}

async function loadDataset({ dataset, answers }: Options): Promise<Dataset> {
  const load = async (file: string) => ({ name: basename(file), text: await readText(file) });
  if (!answers && !dataset.endsWith(".jsonl")) return readDataset(await readText(dataset), dataset);
  return readBfcl(await load(dataset), answers ? await load(answers) : undefined);
}

/** A terminal gets a counter; a log gets a line for each tenth. */
function onProgress(done: number, of: number): void {
  if (process.stderr.isTTY) process.stderr.write(`\r${done} of ${of} rows${done === of ? "\n" : ""}`);
  else if (done % Math.ceil(of / 10) === 0 || done === of) console.error(`${done} of ${of} rows`);
}

function ratesTable({ overall, categories }: Run): string {
  type Line = [string, Run["overall"]];
  const measures = Object.keys(overall) as (keyof typeof overall)[];
  const columns = measures.map((measure) => [measureTitles[measure], ([, rates]: Line) => formatRate(rates[measure])]);
  return table<Line>([...Object.entries(categories), ["all rows", overall]], {
    category: ([name]) => name,
    ...Object.fromEntries(columns),
  });
}
