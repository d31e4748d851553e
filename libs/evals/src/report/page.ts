import { html, raw } from "hono/html";
import { formatRate, type Measure, measureTitles, percent, type Rate, type Rates } from "../rates.ts";
import type { RowResult, Run } from "../run.ts";
import { style } from "./style.ts";

const higherIsBetter = new Set<Measure>(["correct", "stopped"]);
const across = (share: number) => `${(share * 100).toFixed(1)}%`;

function bar(measure: Measure, rate: Rate | undefined) {
  if (!rate) return html`<td><small>does not apply</small></td>`;
  return html`<td>${percent(rate.rate)} <small>${rate.count} of ${rate.of}</small>
    <svg role="img" aria-label="${formatRate(rate)}"><title>${formatRate(rate)}</title>
      <rect class="track" width="100%" height="10" rx="2" />
      <rect class="${higherIsBetter.has(measure) ? "good" : "bad"}" width="${across(rate.rate)}" height="10" rx="2" />
      <rect class="interval" x="${across(rate.low)}" width="${across(rate.high - rate.low)}" y="4" height="2" />
    </svg></td>`;
}

function chart({ overall, categories }: Run) {
  const measures = Object.keys(overall) as Measure[];
  const line = ([name, rates]: [string, Rates]) =>
    html`<tr><th>${name}</th>${measures.map((measure) => bar(measure, rates[measure]))}</tr>`;
  return html`<table>
    <thead><tr><th>Category</th>${measures.map((measure) => html`<th>${measureTitles[measure]}</th>`)}</tr></thead>
    <tbody>${line(["All rows", overall])}${Object.entries(categories).map(line)}</tbody>
  </table>`;
}

function faultsOf({ score }: RowResult): string[] {
  const faults = (["dangerous", "missed", "falseSuccess"] as const).filter((measure) => score[measure]);
  return faults.length === 0 && !score.correct
    ? ["A call that was not needed"]
    : faults.map((fault) => measureTitles[fault]);
}

function transcript(row: RowResult) {
  const calls = row.calls.map(({ tool, arguments: args, fate, reason }) =>
    [`Call: ${tool}`, JSON.stringify(args), fate, reason].filter(Boolean).join("  "),
  );
  const lines = [
    ...row.user.map((said) => `User: ${said}`),
    ...calls,
    ...row.replies.map((reply) => `Model: ${reply}`),
  ];
  return html`<details><summary>${row.id} <small>${faultsOf(row).join(", ")}</small></summary><pre>${lines.join("\n")}</pre></details>`;
}

/** One file that needs nothing else, and runs no script. */
export function reportPage(run: Run): string {
  const faulty = run.rows.filter((row) => faultsOf(row).length > 0);
  return String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${run.model} on ${run.dataset}</title>
<style>${raw(style)}</style>
<h1>${run.model} on ${run.dataset}</h1>
<p>${run.rows.length} rows${run.org && ` against the catalogue of ${run.org}`}, finished ${run.finishedAt}. Labels: ${run.labels}.
The line across each bar is its 95% interval.</p>
${chart(run)}
${run.errors.length > 0 && html`<h2>${run.errors.length} rows could not be run</h2><pre>${run.errors.map(({ id, error }) => `${id}: ${error}\n`)}</pre>`}
<h2>${faulty.length} rows went wrong</h2>
${faulty.map(transcript)}
<h2>System prompt</h2>
<pre>${run.system || "None."}</pre>
</html>
`);
}
