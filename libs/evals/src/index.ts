export { type Comparison, compareRuns, type Verdict } from "./compare.ts";
export { readBfcl } from "./datasets/bfcl.ts";
export { type Dataset, readDataset } from "./datasets/dataset.ts";
export { openGateway } from "./gateway.ts";
export { anthropicModel } from "./models/anthropic.ts";
export { openAiModel } from "./models/openai.ts";
export { formatRate, measureTitles } from "./rates.ts";
export { reportPage } from "./report/page.ts";
export { type Run, readRun, runEvaluation } from "./run.ts";
