import { randomInt } from "node:crypto";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { dossiers, summarise } from "./report.ts";
import { runChaos } from "./run.ts";

const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
};

const { seed, actions, rate } = new Command("npm run chaos --")
  .description("Runs Onceward under faults on loopback, and checks all that it said against what the provider did")
  .option("--seed <number>", "fixes the actions and the faults", wholeNumber(0, 2 ** 32), randomInt(1e6))
  .option("--actions <count>", "business actions; each makes one operation or more", wholeNumber(1, 200_000), 10_000)
  .option("--rate <count>", "new actions a second", wholeNumber(1, 2000), 30)
  .parse()
  .opts<{ seed: number; actions: number; rate: number }>();

const onPhase = (phase: string) => console.error(`${Math.round(process.uptime())} s, seed ${seed}: ${phase}`);
const run = await runChaos({ seed, actions, forMs: (actions / rate) * 1000, faultEveryMs: 3000, onPhase });
console.log(summarise(run));

if (!run.verdict.passed || run.verdict.unsettled.length > 0) {
  const directory = await mkdtemp(join(tmpdir(), "onceward-chaos-"));
  await writeFile(join(directory, "findings.json"), JSON.stringify(dossiers(run, 200), null, 2));
  await writeFile(join(directory, "services.log"), run.logs);
  console.log(`\nThe receipts, replies, provider's log and audit rows of each finding are in ${directory}`);
}
const gotThrough = run.history.receipts.length >= 0.95 * actions;
if (!gotThrough) console.log("Too few actions became operations for this run to count.");
process.exitCode = run.verdict.passed && gotThrough ? 0 : 1;
