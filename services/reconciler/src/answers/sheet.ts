import type { Receipt, StepState } from "@onceward/contracts";
import Papa from "papaparse";

/** The columns that an import reads. The others are there to help the customer find each request. */
export const answerColumns = ["operation_id", "evidence_version", "took_effect", "evidence"] as const;

const inDoubt: readonly StepState[] = ["sending", "resending", "pending", "verifying", "unknown", "contradicted"];

export const stepInDoubt = ({ steps }: Receipt) => steps.find(({ state }) => inDoubt.includes(state));

const columns: Record<string, (receipt: Receipt) => string | number | undefined> = {
  operation_id: ({ operationId }) => operationId,
  took_effect: () => "",
  evidence: () => "",
  sent_at: (receipt) => stepInDoubt(receipt)?.attempts[0]?.startedAt ?? receipt.createdAt,
  connection: ({ connection }) => connection,
  tool: ({ tool }) => tool,
  step: (receipt) => stepInDoubt(receipt)?.name,
  subject: ({ subject }) => subject,
  arguments: (receipt) => JSON.stringify(receipt.arguments),
  request_key: (receipt) => stepInDoubt(receipt)?.key,
  provider_reference: (receipt) => stepInDoubt(receipt)?.reference,
  state: ({ state }) => state,
  cause: ({ reason }) => reason,
  evidence_version: ({ evidenceVersion }) => evidenceVersion,
};

const maxCellCharacters = 1000;

/**
 * A leading apostrophe keeps a spreadsheet from running text as a formula. Where the list separator is a semicolon
 * or a tab, the spreadsheet also starts new cells and rows inside our quotes, so those places get one too.
 */
function inertCell(text: string): string {
  const cut =
    text.length > maxCellCharacters ? `${text.slice(0, maxCellCharacters).replace(/\p{Surrogate}$/u, "")}…` : text;
  return cut.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "'");
}

const line = (cells: string[]) => `${Papa.unparse([cells])}\r\n`;

/** Without the byte order mark, Excel does not read the file as UTF-8. */
export const sheetHeader = `\uFEFF${line(Object.keys(columns))}`;

export const sheetRow = (receipt: Receipt): string =>
  line(Object.values(columns).map((column) => inertCell(String(column(receipt) ?? ""))));
