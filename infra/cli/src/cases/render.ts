import type { CaseDetail, CaseSummary, Receipt } from "@onceward/contracts";
import { type Columns, fields, plain } from "../output.ts";

const units = { d: 86_400_000, h: 3_600_000, m: 60_000 };

export function roughly(ms: number): string {
  const [unit, unitMs] = Object.entries(units).find(([, unitMs]) => ms >= 2 * unitMs) ?? ["s", 1000];
  return `${Math.round(ms / unitMs)}${unit}`;
}

function nextCheck({ nextCheckAt }: CaseSummary): string | undefined {
  if (!nextCheckAt) return undefined;
  const inMs = Date.parse(nextCheckAt) - Date.now();
  return inMs < 500 ? "now" : `in ${roughly(inMs)}`;
}

export const caseColumns: Columns<CaseSummary> = {
  operation: (item) => item.operationId,
  age: (item) => roughly(item.ageMs),
  connection: (item) => item.connection,
  tool: (item) => item.tool,
  state: (item) => item.state,
  cause: (item) => item.cause,
  owner: (item) => item.owner,
  "next check": nextCheck,
  escalation: (item) => item.escalation?.reason,
};

function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", heading, ...lines.map((line) => `  ${plain(line)}`)];
}

export function describeCase(detail: CaseDetail, receipt: Receipt): string {
  const facts = Object.entries(caseColumns).map(([label, column]) => [label, column(detail)]);
  const steps = receipt.steps.flatMap(({ name, state, attempts, evidence }) => [
    `${name}: ${state}, attempts: ${attempts.length}`,
    ...evidence.map(({ at, source, finding, reason, note, by }) =>
      [`  ${at}`, by?.name ?? source, finding, reason, note].filter(Boolean).join("  "),
    ),
  ]);
  const remedies = Object.entries(receipt.remedies).map(
    ([remedy, { possible, why = "" }]) => `${remedy}: ${possible ? "possible" : `no. ${why}`}`,
  );
  return [
    fields({
      ...Object.fromEntries(facts),
      closed: detail.closedAt,
      subject: receipt.subject,
      arguments: receipt.arguments,
      "evidence version": receipt.evidenceVersion,
    }),
    ...section("Steps and evidence", steps),
    ...section("Remedies", remedies),
    ...section(
      "Notes",
      detail.notes.map(({ at, by, text }) => `${at}  ${by.name}: ${text}`),
    ),
  ].join("\n");
}
