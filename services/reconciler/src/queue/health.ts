import type { OutputOf } from "@onceward/contracts";
import type { Handlers } from "@onceward/runtime";
import { sql } from "kysely";
import type { Reconciler } from "../tables.ts";

const toleranceMs = 60_000;
const unanswered: OutputOf<"getOutboxLags"> = [{ service: "invoker" }, { service: "policy" }];

/** An empty queue is good news only while the reconciler is looking. */
export function healthHandlers({ db, bus, outbox }: Reconciler): Handlers {
  return {
    async getReconcilerHealth({ org }) {
      const [{ finished_at: heartbeat }, backlog, own, others] = await Promise.all([
        db.selectFrom("sweep").select("finished_at").executeTakeFirstOrThrow(),
        db
          .selectFrom("cases")
          .select([
            sql<number>`count(*)::int`.as("checksDue"),
            sql<number>`coalesce(extract(epoch from now() - min(next_check_at)) * 1000, 0)::float8`.as("longestDueMs"),
          ])
          .where("org", "=", org)
          .where("next_check_at", "<=", sql<Date>`now()`)
          .executeTakeFirstOrThrow(),
        outbox.lag(),
        bus.request("getOutboxLags", {}).catch(() => unanswered),
      ]);
      const outboxes = [...others, { service: "reconciler", oldestMs: own.oldestMs }];
      const beating = heartbeat !== null && Date.now() - heartbeat.getTime() < toleranceMs;
      const healthy = beating && outboxes.every(({ oldestMs }) => oldestMs !== undefined && oldestMs < toleranceMs);
      return { healthy, heartbeatAt: heartbeat?.toISOString(), ...backlog, outboxes };
    },
  };
}
