import { type Expression, type ExpressionBuilder, type Kysely, type SqlBool, sql } from "kysely";
import type { Tables } from "../tables.ts";

export type CaseCondition = (cases: ExpressionBuilder<Tables, "cases">) => Expression<SqlBool>;

/** Brings the next check of the matching open cases forward, as far as it could learn anything. */
export function checkSoon(db: Kysely<Tables>, matching: CaseCondition) {
  const locked = db
    .selectFrom("cases")
    .select("operation_id")
    .where("closed_at", "is", null)
    .where(matching)
    .orderBy("operation_id")
    .forUpdate();
  return db
    .updateTable("cases")
    .set({ next_check_at: sql`least(next_check_at, greatest(now(), check_due_at))`, recheck_wanted: true })
    .where("operation_id", "in", locked)
    .returning(["operation_id", "org", "tool", "connection"])
    .execute();
}
