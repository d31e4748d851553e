import { type Alert, id } from "@onceward/contracts";
import { decodeCursor, type Handlers, newId, toPage } from "@onceward/runtime";
import type { AlertRow, Reconciler } from "../tables.ts";
import { testMessage } from "./message.ts";

function toAlert({ id, kind, connection, count, tools, raised_at, state, attempts, failure }: AlertRow): Alert {
  const raisedAt = raised_at.toISOString();
  return { id, kind, connection, count, tools, raisedAt, state, attempts, failure: failure ?? undefined };
}

export function alertHandlers({ db, bus, outbox }: Reconciler): Handlers {
  return {
    async listAlerts({ org, cursor, limit }) {
      const before = decodeCursor(cursor, id);
      let query = db.selectFrom("alerts").selectAll().where("org", "=", org);
      if (before) query = query.where("id", "<", before);
      const rows = await query
        .orderBy("id", "desc")
        .limit(limit + 1)
        .execute();
      return toPage(rows.map(toAlert), limit, (alert) => alert.id);
    },

    async testAlertDestination({ org }, { actor }) {
      const delivery = await bus.request("sendAlert", { org, id: newId(), message: testMessage(org) });
      await outbox.record({ type: "alert_destination.tested", org, actor, details: { outcome: delivery.outcome } });
      return delivery;
    },
  };
}
