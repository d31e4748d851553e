import type { ServiceContext } from "@onceward/runtime";
import { sql } from "kysely";
import type { Reconciler } from "../tables.ts";
import { isOpen } from "./find-cases.ts";

const secondsSince = (time: string) => sql<number | null>`extract(epoch from now() - ${sql.raw(time)})::float8`;

/** Over all organisations. Every replica reports the same values. */
export function registerGauges({ metrics }: ServiceContext, { db }: Reconciler): void {
  const openCases = db.selectFrom("cases").where(isOpen);

  metrics.gauge("onceward_open_cases", "Cases in the on-call queue", async () => {
    const { open } = await openCases.select(sql<number>`count(*)::int`.as("open")).executeTakeFirstOrThrow();
    return open;
  });
  metrics.gauge("onceward_oldest_case_age_seconds", "How long the oldest case has been open", async () => {
    const { age } = await openCases.select(secondsSince("min(opened_at)").as("age")).executeTakeFirstOrThrow();
    return age ?? 0;
  });
  metrics.gauge("onceward_reconciler_heartbeat_age_seconds", "Time since a sweep last finished", async () => {
    const { age } = await db
      .selectFrom("sweep")
      .select(secondsSince("finished_at").as("age"))
      .executeTakeFirstOrThrow();
    return age ?? process.uptime();
  });
}
