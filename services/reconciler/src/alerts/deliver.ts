import { type AlertDelivery, endpoints, type Problem, serviceActor } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import { sql } from "kysely";
import { fromNow } from "../database-time.ts";
import type { AlertRow, Reconciler } from "../tables.ts";
import { alertMessage } from "./message.ts";
import { retryDelayMs } from "./timing.ts";

const maxSending = 64;
const leaseMs = endpoints.sendAlert.timeoutMs + 5000;

/** Sends alerts as they come due, without waiting for any: one slow destination must not delay the others. */
export function deliverAlerts(context: ServiceContext, reconciler: Reconciler): void {
  let sending = 0;
  context.every("deliver alerts", 500, async () => {
    for (const alert of await claimDueAlerts(reconciler, maxSending - sending)) {
      sending++;
      deliver(reconciler, alert)
        .catch((err) => context.stopping.aborted || context.log.warn({ err }, "an alert will be sent again"))
        .finally(() => sending--);
    }
  });
}

function claimDueAlerts({ db }: Reconciler, limit: number): Promise<AlertRow[]> {
  const due = db
    .selectFrom("alerts")
    .select("id")
    .where("state", "=", "waiting")
    .where("due_at", "<=", sql<Date>`now()`)
    .orderBy("due_at")
    .limit(limit)
    .forUpdate()
    .skipLocked();
  return db
    .updateTable("alerts")
    .set({ attempts: sql`attempts + 1`, due_at: fromNow(leaseMs) })
    .where("id", "=", sql<string>`any(array${due})`)
    .returningAll()
    .execute();
}

async function deliver({ bus, outbox }: Reconciler, alert: AlertRow): Promise<void> {
  const { id, org, connection, kind, count, attempts } = alert;
  const { outcome, failure = null } = await bus
    .request("sendAlert", { org, id, message: alertMessage(alert) })
    .catch(({ code }: Problem): AlertDelivery => ({ outcome: "failed", failure: `onceward_${code}` }));
  const delayMs = outcome === "failed" ? retryDelayMs(attempts) : undefined;
  const afterFailure = delayMs === undefined ? "given_up" : "waiting";
  const state = outcome === "failed" ? afterFailure : outcome;

  await outbox.transaction(async (trx, emit) => {
    const { numUpdatedRows } = await trx
      .updateTable("alerts")
      .set({ state, failure, due_at: fromNow(delayMs ?? 0) })
      .where((alerts) => alerts.and({ id, attempts }))
      .executeTakeFirstOrThrow();
    if (numUpdatedRows > 0 && (state === "sent" || state === "given_up")) {
      const details = { alertId: id, kind, count, failure };
      emit({ type: `alert.${state}`, org, connection, actor: serviceActor("reconciler"), details });
    }
  });
}

export async function dropOldAlertsOnce({ db }: Reconciler): Promise<void> {
  const old = sql<Date>`now() - interval '30 days'`;
  await db.deleteFrom("alerts").where("raised_at", "<", old).execute();
  await db.deleteFrom("alerted_events").where("seen_at", "<", old).execute();
}
