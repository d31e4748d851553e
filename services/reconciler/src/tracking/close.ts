import type { OperationSummary } from "@onceward/contracts";
import { crashPoint } from "@onceward/runtime";
import { sql } from "kysely";
import type { CaseRow, Reconciler } from "../tables.ts";
import { caseEvent } from "./case-event.ts";

const closed = { closed_at: sql<Date>`coalesce(closed_at, now())`, next_check_at: null, subject: null };

/** Closes the cases of settled operations. One that settled before its case was due leaves no trace. */
export async function closeCases({ outbox }: Reconciler, settled: OperationSummary[]): Promise<void> {
  if (settled.length === 0) return;
  crashPoint("resolved_case_open");
  const news = sql<{ id: string; new_state: CaseRow["state"]; new_version: number; new_evidence: number; at: Date }>`
    (select * from jsonb_to_recordset(${JSON.stringify(settled.map(toNews))})
       as news(id uuid, new_state text, new_version int, new_evidence int, at timestamptz))`.as("news");

  await outbox.transaction(async (trx, emit) => {
    const rows = await trx
      .selectFrom("cases")
      .innerJoin(news, "news.id", "cases.operation_id")
      .selectAll()
      .whereRef("news.new_version", ">", "cases.version")
      .orderBy("operation_id")
      .forUpdate("cases")
      .execute();
    const wasSeen = (row: (typeof rows)[number]) => row.opened_at !== null && row.opened_at <= row.at;
    const seen = rows.filter(wasSeen);
    const unseenIds = rows.filter((row) => !wasSeen(row)).map(({ id }) => id);

    if (unseenIds.length > 0) await trx.deleteFrom("cases").where("operation_id", "in", unseenIds).execute();
    if (seen.length === 0) return;
    await trx
      .updateTable("cases")
      .from(news)
      .set(({ ref }) => ({
        ...closed,
        state: ref("news.new_state"),
        version: ref("news.new_version"),
        evidence_version: ref("news.new_evidence"),
        changed_at: ref("news.at"),
      }))
      .whereRef("news.id", "=", "cases.operation_id")
      .where(
        "operation_id",
        "in",
        seen.map(({ id }) => id),
      )
      .execute();
    for (const row of seen) if (!row.closed_at) emit(caseEvent("case.closed", row, { state: row.new_state }));
  });
}

function toNews({ operationId, state, version, evidenceVersion, changedAt }: OperationSummary) {
  return { id: operationId, new_state: state, new_version: version, new_evidence: evidenceVersion, at: changedAt };
}

/** Only a restore from an older backup takes an unresolved operation out of the ledger. The trail keeps the fact. */
export async function closeMissing({ outbox, log }: Reconciler, operationIds: string[]): Promise<void> {
  if (operationIds.length === 0) return;
  log.error({ operationIds }, "the ledger no longer holds operations that were unresolved");
  await outbox.transaction(async (trx, emit) => {
    const rows = await trx
      .updateTable("cases")
      .set({ ...closed, cause: "missing_from_ledger" })
      .where("operation_id", "in", operationIds)
      .where("closed_at", "is", null)
      .returningAll()
      .execute();
    for (const row of rows) emit(caseEvent("case.lost", row, { state: row.state }));
  });
}
