import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { type OrgOptions, orgCommand, positiveInteger } from "../options.ts";
import { print } from "../output.ts";
import { type Job, review } from "../review/findings.ts";
import { gather } from "../review/gather.ts";

type Options = OrgOptions & { days: number; rotateAfter: number };

const maxShown = 20;

export function addReviewCommand(program: Command): void {
  orgCommand(program, "review", "the recurring jobs: what is unresolved, drifting, growing, due or unused")
    .option("--days <count>", "the period to look back on", positiveInteger, 30)
    .option("--rotate-after <days>", "the age at which a secret is due", positiveInteger, 90)
    .action(async (options: Options) => {
      const jobs = review(await gather(apiFromEnvironment(), options.org, options.days), options.rotateAfter);
      print(options, { jobs }, () => jobs.map(describe).join("\n\n"));
    });
}

function describe({ job, next, findings }: Job): string {
  if (findings.length === 0) return `${job}: nothing to do`;
  const lines = findings.slice(0, maxShown).map(({ about, finding }) => `${about}: ${finding}`);
  if (findings.length > maxShown) lines.push(`and ${findings.length - maxShown} more, which --json lists`);
  return [job, ...lines, `Next: ${next}`].join("\n  ");
}
