import { sql } from "kysely";
import { parseObject } from "../chain/row.ts";
import { trailOf } from "../chain/select-rows.ts";
import type { Db } from "../tables.ts";

type Sighting = { type: string; at: Date; details: string };

const settledStates = new Set(["confirmed_success", "confirmed_failure", "not_attempted"]);

/** Whether an operation's rows, in any order, prove that it is over. In doubt it is not. */
function isResolved(sightings: Sighting[]): boolean {
  const detailsOf = (wanted: string) =>
    sightings.filter(({ type }) => type === wanted).map(({ details }) => parseObject(details));
  const summaries = detailsOf("operation.changed").map(({ summary }) => Object(summary));
  const [latest] = summaries.sort((one, other) => other.version - one.version);
  if (latest) return latest.unresolved === false;
  // A first attempt that settles cleanly is reported by its answer alone.
  return detailsOf("call.answered").some(({ state }) => settledStates.has(state));
}

/** The rows of those operations that are over, and of which nothing has been heard since `cutoff`. */
export async function findFinishedOperations(trx: Db, org: string, operationIds: string[], cutoff: Date) {
  const rows = await trailOf(trx, org)
    .select(["operation_id", "type", "at", "details"])
    .where(sql<boolean>`operation_id = any(${operationIds}::uuid[])`)
    .execute();
  const byOperation = new Map(operationIds.map((id): [string, Sighting[]] => [id, []]));
  for (const row of rows) byOperation.get(row.operation_id as string)?.push(row);
  const finished = [...byOperation].filter(([, seen]) => seen.every(({ at }) => at < cutoff) && isResolved(seen));
  return new Set(finished.map(([id]) => id));
}
