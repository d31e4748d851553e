import { sql } from "kysely";
import type { Reconciler } from "../tables.ts";

/**
 * Cases forget their subject when they close, and the ledger erases nobody who has an unresolved operation, so only
 * notes are left. The event may come twice, and must not take what was written after it.
 */
export async function eraseSubject({ db }: Reconciler, org: string, subject: string, erasedAt: Date): Promise<void> {
  await db
    .deleteFrom("notes")
    .where("org", "=", org)
    .where("subject", "=", subject)
    .where("created_at", "<=", erasedAt)
    .execute();
}

const batchSize = 1000;

/** The trail keeps what happened to a case, notes included, for as long as the organisation wants. */
export async function dropOldCasesOnce({ db }: Reconciler): Promise<"more" | undefined> {
  const old = db
    .selectFrom("cases")
    .select("operation_id")
    .where("closed_at", "<", sql<Date>`now() - interval '90 days'`)
    .limit(batchSize)
    .forUpdate()
    .skipLocked();
  const { numDeletedRows } = await db.deleteFrom("cases").where("operation_id", "in", old).executeTakeFirstOrThrow();
  return Number(numDeletedRows) === batchSize ? "more" : undefined;
}
