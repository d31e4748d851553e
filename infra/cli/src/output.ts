/** Control characters drive a terminal; direction marks and invisible tags make text read as other text. */
const unsafe = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\u{E0000}-\u{E007F}]/gu;
const maxCellCharacters = 80;

/** A stranger's text, made safe for one line of a terminal. */
export const plain = (text: string): string => text.replace(/[\t\r\n]+/g, " ").replace(unsafe, "\uFFFD");

/** The same, keeping line breaks. */
export const plainLines = (text: string): string => text.split(/\r?\n/).map(plain).join("\n");

/** With `--json`, prints the value. Otherwise prints what `render` makes of it. */
export function print<Value>({ json }: { json?: boolean }, value: Value, render: (value: Value) => string): void {
  console.log(json ? safeJson(value) : plainLines(render(value)));
}

function safeJson(value: unknown): string {
  const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(unsafe, (found) =>
    found === "\n" ? found : found.split("").map(escapeUnit).join(""),
  );
}

function cell(value: unknown): string {
  if (value === undefined || value === null || value === "") return "-";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return cell(value.join(", "));
  return plain(typeof value === "object" ? JSON.stringify(value) : String(value));
}

function align(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) for (const [at, text] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, text.length);
  const line = (row: string[]) => row.map((text, at) => text.padEnd(widths[at] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

/** How to get each column from a row, by its heading. */
export type Columns<Row> = Record<string, (row: Row) => unknown>;

export function table<Row>(rows: readonly Row[], columns: Columns<Row>, whenEmpty = "None."): string {
  if (rows.length === 0) return whenEmpty;
  const cut = (text: string) =>
    text.length > maxCellCharacters ? `${text.slice(0, maxCellCharacters - 1).replace(/\p{Surrogate}$/u, "")}…` : text;
  return align([
    Object.keys(columns).map((heading) => heading.toUpperCase()),
    ...rows.map((row) => Object.values(columns).map((column) => cut(cell(column(row))))),
  ]);
}

/** One labelled value a line, uncut. Those that are undefined are left out. */
export function fields(values: Record<string, unknown>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return align(given.map(([label, value]) => [plain(label), cell(value)]));
}
