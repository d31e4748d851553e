import { type ImportedRow, id, importLimits, Problem, text } from "@onceward/contracts";
import Papa from "papaparse";
import { answerColumns } from "./sheet.ts";

export type CustomerAnswer = {
  row: number;
  operationId: string;
  outcome: "applied" | "not_applied";
  evidence: string;
  evidenceVersion: number;
};

type Cells = Record<(typeof answerColumns)[number], string>;

const separators = [",", ";", "\t", "|"];
const anId = /[\da-f]{8}-[\da-f]{4}-/i;
const rowsAboveHeader = 50;
const maxEvidenceCharacters = 2000;
const evidenceText = text(maxEvidenceCharacters);
const outcomes = new Map<string, CustomerAnswer["outcome"]>([
  ...["yes", "y", "true", "1", "applied"].map((word) => [word, "applied"] as const),
  ...["no", "n", "false", "0", "not_applied"].map((word) => [word, "not_applied"] as const),
]);

const asKey = (cell: string) =>
  cell
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
const quoted = (cell: string) => JSON.stringify(cell.slice(0, 60));
const badFile = (detail: string) => new Problem(400, "invalid_input", detail);

/** Reads a filled-in export. A row that cannot be acted on comes back with its result, and holds no other row up. */
export function readAnswers(csv: string): (CustomerAnswer | ImportedRow)[] {
  const lines = csv.replace(/\r\n?/g, "\n");
  const { delimiter, headerAt, header } = findHeader(lines);
  const { data, errors } = Papa.parse<string[]>(lines, { delimiter, newline: "\n" });
  if (errors[0]) throw badFile(`Row ${(errors[0].row ?? 0) + 1} has a quotation mark that is not closed or doubled.`);

  const answerAt = header.indexOf("took_effect");
  const rows = data
    .map((cells, index) => ({ cells, row: index + 1 }))
    .slice(headerAt + 1)
    // Files that were joined repeat their header, and a footer neither names an operation nor answers.
    .filter(({ cells }) => !isHeader(cells) && (cells[answerAt]?.trim() || cells.some((cell) => anId.test(cell))));
  if (rows.length > importLimits.rows) {
    throw badFile(`The file has ${rows.length} rows. Split it into files of at most ${importLimits.rows}.`);
  }
  return withoutRepeats(
    rows.map(({ cells, row }) => {
      const named = answerColumns.map((name) => [name, cells[header.indexOf(name)]?.trim() ?? ""]);
      return readRow(row, Object.fromEntries(named));
    }),
  );
}

const isHeader = (cells: string[]) => cells.some((cell) => asKey(cell) === "operation_id");

/** The separator is the one under which some row names our columns, so it is never guessed from the data. */
function findHeader(lines: string): { delimiter: string; headerAt: number; header: string[] } {
  for (const delimiter of separators) {
    const { data } = Papa.parse<string[]>(lines, { delimiter, newline: "\n", preview: rowsAboveHeader });
    const headerAt = data.findIndex(isHeader);
    const header = data[headerAt]?.map(asKey);
    if (!header) continue;
    for (const name of answerColumns) {
      if (!header.includes(name)) throw badFile(`The header in row ${headerAt + 1} lacks the column ${name}.`);
      if (header.indexOf(name) !== header.lastIndexOf(name)) throw badFile(`Two columns are named ${name}.`);
    }
    return { delimiter, headerAt, header };
  }
  throw badFile(`No row names the columns ${answerColumns.join(", ")}. Fill in an export, and save it as CSV.`);
}

function readRow(row: number, cells: Cells): CustomerAnswer | ImportedRow {
  const operationId = id.safeParse(cells.operation_id.toLowerCase()).data;
  const invalid = (detail: string): ImportedRow => ({ row, operationId, result: "invalid", detail });
  if (!operationId) return invalid(`operation_id ${quoted(cells.operation_id)} is not the id of an operation.`);
  if (!cells.took_effect) return { row, operationId, result: "unanswered" };

  const outcome = outcomes.get(asKey(cells.took_effect));
  if (!outcome) return invalid(`took_effect is ${quoted(cells.took_effect)}. Write yes or no, or leave it empty.`);
  // A spreadsheet may have given the number decimals.
  const [, version] = /^(\d{1,9})(?:[.,]0{1,2})?$/.exec(cells.evidence_version) ?? [];
  if (!version) return invalid(`evidence_version is ${quoted(cells.evidence_version)}. Keep it as it was exported.`);
  if (!cells.evidence) return invalid("evidence is empty. Say how the outcome was established.");
  if (cells.evidence.includes("\uFFFD")) return invalid('evidence has garbled letters. Save the file as "CSV UTF-8".');
  if (!evidenceText.safeParse(cells.evidence).success) {
    return invalid(`evidence must be plain text of at most ${maxEvidenceCharacters} characters.`);
  }
  return { row, operationId, outcome, evidence: cells.evidence, evidenceVersion: Number(version) };
}

/** Of rows that agree about one operation, the first counts. If they disagree, none does. */
function withoutRepeats(rows: (CustomerAnswer | ImportedRow)[]): (CustomerAnswer | ImportedRow)[] {
  const firstRows = new Map<string, number>();
  for (const row of rows.toReversed())
    if (!("result" in row)) firstRows.set(`${row.operationId} ${row.outcome}`, row.row);

  return rows.map((answer) => {
    if ("result" in answer) return answer;
    const { row, operationId, outcome } = answer;
    const opposite = firstRows.get(`${operationId} ${outcome === "applied" ? "not_applied" : "applied"}`);
    if (opposite) return { row, operationId, outcome, result: "invalid", detail: `Row ${opposite} says the opposite.` };
    const first = firstRows.get(`${operationId} ${outcome}`);
    return first === row ? answer : { row, operationId, outcome, result: "repeated", detail: `As in row ${first}.` };
  });
}
