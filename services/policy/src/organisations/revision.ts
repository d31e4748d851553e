import { Problem } from "@onceward/contracts";
import { type QueryExecutorProvider, sql } from "kysely";

export const unknownOrganisation = (org: string) => new Problem(404, "not_found", `There is no organisation ${org}.`);

export async function requireOrganisation(db: QueryExecutorProvider, org: string): Promise<void> {
  const { rows } = await sql`select from organisations where name = ${org}`.execute(db);
  if (rows.length === 0) throw unknownOrganisation(org);
}

/** Makes every replica drop its snapshot. It also locks the organisation until the transaction ends. */
export async function raiseRevision(trx: QueryExecutorProvider, org: string): Promise<void> {
  const raised = await sql`update organisations set revision = revision + 1 where name = ${org}`.execute(trx);
  if (!raised.numAffectedRows) throw unknownOrganisation(org);
}
