import type { Round } from "./load.ts";

const figure = (value: number) =>
  value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** As Markdown, so that a result can be pasted where it is published. */
export function printTable(headings: string[], rows: (string | number)[][]): void {
  const cells = [headings, ...rows].map((row) => row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)));
  const widths = headings.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  const [head = [], ...body] = cells;
  console.log(["", line(head), line(widths.map((width) => "-".repeat(width))), ...body.map(line), ""].join("\n"));
}

export function printRounds(title: string, rounds: Map<string, Round>): void {
  printTable(
    [title, "calls/s", "p50 ms", "p99 ms", "CPU ms a call"],
    [...rounds].map(([name, { perSecond, p50Ms, p99Ms, cpuMsPerCall }]) => [
      name,
      perSecond,
      p50Ms,
      p99Ms,
      cpuMsPerCall,
    ]),
  );
}

export type Target = [measure: string, value: number, relation: "at least" | "at most", target: number];

export function printTargets(targets: Target[]): void {
  printTable(
    ["Measure", "Result", "Target", "Met"],
    targets.map(([measure, value, relation, target]) => {
      const met = relation === "at least" ? value >= target : value <= target;
      return [measure, value, `${relation} ${figure(target)}`, met ? "yes" : "no"];
    }),
  );
}

export const progress = (text: string) => console.error(`· ${text}`);
