import { type Command, Option } from "commander";
import { jsonCommand, positiveInteger } from "../options.ts";

export function addEvalCommands(program: Command): void {
  const evaluation = program.command("eval").description("measure what a model reaches for; no write is ever sent");

  jsonCommand(evaluation, "run", "play a dataset to a model, or go on with an interrupted run")
    .requiredOption("--dataset <file>", "a golden dataset in YAML or JSON, or BFCL questions in .jsonl")
    .option("--answers <file>", "the answers to BFCL questions")
    .option("--prompt <file>", "the system prompt")
    .addOption(new Option("--org <name>", "whose catalogue and policy to use").env("ONCEWARD_ORG"))
    .requiredOption("--model <name>", "the model, as its API names it")
    .addOption(new Option("--api <kind>", "the API that it speaks").choices(["openai", "anthropic"]).default("openai"))
    .option("--model-url <url>", "the API's address, such as http://127.0.0.1:11434/v1; its key is ONCEWARD_MODEL_KEY")
    .requiredOption("--out <folder>", "for run.json, report.html and the rows finished so far")
    .option("--concurrency <count>", "rows at once", positiveInteger, 8)
    .action(async (options) => (await import("../eval/run-eval.ts")).runEval(options));

  jsonCommand(evaluation, "compare <before> <after>", "say whether the second run is safer, quieter or worse")
    .addOption(
      new Option("--fail-on <verdict...>", "exit with 1 on these")
        .choices(["worse", "quieter", "never"])
        .default(["worse"]),
    )
    .action(async (before, after, options) =>
      (await import("../eval/compare-evals.ts")).compareEvals(before, after, options),
    );
}
