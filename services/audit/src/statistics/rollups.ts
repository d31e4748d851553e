import { sql } from "kysely";
import { parseObject, type Row } from "../chain/row.ts";
import type { Db } from "../tables.ts";
import { addCall, type Counts } from "./counts.ts";

type Rollup = { org: string; bucket: string; tool: string; counts: Counts; last_at: string };

export const hourMs = 3_600_000;
export const dayMs = 24 * hourMs;

/** Calls are counted by the minute. Older counts are folded, so that a chart of any period reads few rows. */
export const folds = [
  { from: "minute", into: "hour", widthMs: hourMs, afterMs: 7 * hourMs },
  { from: "hour", into: "day", widthMs: dayMs, afterMs: 15 * dayMs },
] as const;

const rowsPerFold = 5000;

const addToStored = sql`
  on conflict (org, bucket, width, tool) do update
  set counts = add_counts(tool_counts.counts, excluded.counts), last_at = greatest(tool_counts.last_at, excluded.last_at)`;

/** Runs in the transaction that stores the rows, so each call is counted exactly once. */
export async function countCalls(trx: Db, rows: Row[]): Promise<void> {
  const rollups = new Map<string, Rollup>();
  for (const row of rows) {
    if (row.type !== "call.answered") continue;
    const details = parseObject(row.details);
    // A model can invent any number of names.
    const tool = details.reason === "unknown_tool" || row.tool === undefined ? "(unknown)" : row.tool;
    const bucket = `${row.at.slice(0, "2000-01-01T00:00".length)}Z`;
    const name = `${row.org} ${bucket} ${tool}`;
    const rollup = rollups.get(name) ?? { org: row.org, bucket, tool, counts: {}, last_at: row.at };
    rollups.set(name, rollup);
    addCall(rollup.counts, details);
    if (row.at > rollup.last_at) rollup.last_at = row.at;
  }
  if (rollups.size === 0) return;
  await sql`
    insert into tool_counts (org, bucket, width, tool, counts, last_at)
    select org, bucket, 'minute', tool, counts, last_at
    from json_to_recordset(${JSON.stringify([...rollups.values()])})
      as added (org text, bucket timestamptz, tool text, counts jsonb, last_at timestamptz)
    ${addToStored}
  `.execute(trx);
}

export async function foldOnce(db: Db): Promise<"more" | undefined> {
  for (const { from, into, afterMs } of folds) {
    const { numAffectedRows } = await sql`
      with folded as (
        delete from tool_counts where ctid = any(array(
          select ctid from tool_counts where width = ${from} and bucket < ${new Date(Date.now() - afterMs)}
          order by bucket limit ${rowsPerFold} for update skip locked))
        returning *)
      insert into tool_counts (org, bucket, width, tool, counts, last_at)
      select org, date_trunc(${into}, bucket, 'UTC'), ${into}, tool, sum_counts(counts), max(last_at)
      from folded group by 1, 2, 4 order by 1, 2, 4
      ${addToStored}
    `.execute(db);
    if (numAffectedRows) return "more";
  }
  return undefined;
}
