import { writeFile } from "node:fs/promises";
import { type ImportedRow, importProblems, type OutputOf } from "@onceward/contracts";
import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { readText } from "../config/read-text.ts";
import { exitCodes } from "../exit.ts";
import { type OrgOptions, orgCommand } from "../options.ts";
import { fields, plain, print } from "../output.ts";
import { type FilterOptions, filterOf, withFilter } from "./filter.ts";

export function addCaseAnswerCommands(cases: Command): void {
  withFilter(
    orgCommand(cases, "export <file>", "write open cases to a new CSV file, for the customer to answer"),
  ).action(async (file: string, options: FilterOptions) => {
    const pages: OutputOf<"exportCases">[] = [];
    do pages.push(await apiFromEnvironment().exportCases({ ...filterOf(options), cursor: pages.at(-1)?.nextCursor }));
    while (pages.at(-1)?.nextCursor);
    // It holds personal data, and a file of that name may hold answers already.
    await writeFile(
      file,
      pages.map(({ csv }) => csv),
      { flag: "wx", mode: 0o600 },
    );
    const rows = pages.reduce((sum, page) => sum + page.rows, 0);
    print(options, { file, rows }, () => `Cases in ${file}: ${rows}. Ask for took_effect (yes or no) and evidence.`);
  });

  orgCommand(cases, "import <file>", "resolve cases from the customer's answers; a dry run without --apply")
    .option("--apply", "resolve them, in your name")
    .action(async (file: string, options: OrgOptions & { apply?: true }) => {
      const input = { org: options.org, csv: await readText(file), dryRun: !options.apply };
      const outcome = await apiFromEnvironment().importCaseAnswers(input);
      print(options, outcome, describeImport);
      if (outcome.rows.some(({ result }) => importProblems.includes(result))) process.exitCode = exitCodes.failed;
    });
}

function describeRow({ row, operationId, result, outcome, evidence, detail }: ImportedRow): string {
  const answer = outcome && `${outcome}${evidence ? ` (${evidence})` : ""}`;
  return plain([`row ${row}`, operationId, result, answer, detail].filter(Boolean).join("  "));
}

function describeImport({ dryRun, rows }: OutputOf<"importCaseAnswers">): string {
  const totals: Record<string, number> = {};
  for (const { result } of rows) totals[result] = (totals[result] ?? 0) + 1;
  const answered = rows.filter(({ result }) => result !== "unanswered").map(describeRow);
  const advice = dryRun ? "This was a dry run. Add --apply to resolve them." : "";
  return [answered.join("\n"), fields({ rows: rows.length, ...totals }), advice].filter(Boolean).join("\n\n");
}
