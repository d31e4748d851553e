import { newId } from "@onceward/runtime";
import { sql } from "kysely";
import { fromNow } from "../database-time.ts";
import type { CaseRow, Reconciler } from "../tables.ts";

// Leases only save work: the ledger stays right even if two replicas check one operation at once.
const leaseEnd = fromNow(6000);
export const renewEveryMs = 2000;

const isDue = sql<boolean>`next_check_at <= now() and (leased_until is null or leased_until < now())`;

export function connectionsWithDueCases({ db }: Reconciler) {
  return db.selectFrom("cases").select(["org", "connection"]).distinct().where(isDue).execute();
}

/** Leases up to `room` of each connection's cases, those that have been due the longest. */
export async function claimDueCases({ db }: Reconciler, wanted: { org: string; connection: string; room: number }[]) {
  const { rows } = await sql<CaseRow>`
    update cases set lease = ${newId()}, leased_until = ${leaseEnd}, recheck_wanted = false
    where operation_id = any(array(
      select due.operation_id
      from jsonb_to_recordset(${JSON.stringify(wanted)}) as wanted(org text, connection text, room int),
      lateral (
        select operation_id from cases
        where org = wanted.org and connection = wanted.connection and ${isDue}
        order by next_check_at limit wanted.room for update skip locked
      ) as due
    ))
    returning *`.execute(db);
  return rows;
}

export async function renewLeases({ db }: Reconciler, claimed: CaseRow[]): Promise<void> {
  if (claimed.length === 0) return;
  const stillOurs = db
    .selectFrom("cases")
    .select("operation_id")
    .where(
      "operation_id",
      "in",
      claimed.map(({ operation_id }) => operation_id),
    )
    .where(
      "lease",
      "in",
      claimed.map(({ lease }) => lease),
    )
    .forUpdate()
    .skipLocked();
  await db.updateTable("cases").set({ leased_until: leaseEnd }).where("operation_id", "in", stillOurs).execute();
}
