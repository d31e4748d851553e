import { sql } from "kysely";
import type { Reconciler } from "../tables.ts";
import { caseEvent } from "../tracking/case-event.ts";
import { track } from "../tracking/track.ts";
import type { CheckOutcome } from "./check-case.ts";

function toRecord({ claimed, result, nextCheckAt, escalation, resent }: CheckOutcome) {
  return {
    id: claimed.operation_id,
    lease: claimed.lease,
    version: result?.version ?? claimed.version,
    next_check_at: nextCheckAt,
    escalation,
    checked: result !== undefined && result.retryAfterMs === undefined,
    resent,
  };
}

/** Saves what some checks found, schedules the next ones, and gives their leases back. */
export async function recordChecks(reconciler: Reconciler, outcomes: CheckOutcome[]): Promise<undefined[]> {
  await track(
    reconciler,
    outcomes.flatMap(({ result }) => result ?? []),
  );
  await reconciler.outbox.transaction(async (trx, emit) => {
    const { rows } = await sql<{ operation_id: string }>`
      with done as materialized (
        select done.*,
               -- What was learnt or asked for during the check has scheduled a check of its own.
               cases.version > done.version or cases.recheck_wanted as overtaken
        from jsonb_to_recordset(${JSON.stringify(outcomes.map(toRecord))}) as done(
          id uuid, lease uuid, version int, next_check_at timestamptz, escalation text,
          checked boolean, resent boolean)
        join cases on cases.operation_id = done.id and cases.lease = done.lease
        order by cases.operation_id for update of cases
      )
      update cases set
        lease = null,
        leased_until = null,
        next_check_at = case when overtaken or closed_at is not null then cases.next_check_at
                             else done.next_check_at end,
        checks = checks + checked::int,
        last_check_at = case when checked then now() else last_check_at end,
        resends = resends + resent::int,
        last_resend_at = case when resent then now() else last_resend_at end,
        escalation = done.escalation,
        escalated_at = case when done.escalation is not null then coalesce(escalated_at, now()) end
      from done where cases.operation_id = done.id
      returning operation_id`.execute(trx);

    const recorded = new Set(rows.map(({ operation_id }) => operation_id));
    for (const { claimed, escalation } of outcomes) {
      if (escalation && escalation !== claimed.escalation && recorded.has(claimed.operation_id)) {
        emit(caseEvent("case.escalated", claimed, { reason: escalation }));
      }
    }
  });
  return [];
}
