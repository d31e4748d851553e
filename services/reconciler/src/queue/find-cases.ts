import { type CaseFilter, type CaseSummary, id, timestamp } from "@onceward/contracts";
import { decodeCursor, toPage } from "@onceward/runtime";
import { sql } from "kysely";
import { z } from "zod";
import type { CaseCondition } from "../checks/check-soon.ts";
import type { CaseRow, Reconciler } from "../tables.ts";

/** A row that people can see. */
export type OpenedCase = CaseRow & { opened_at: Date };

export const isOpen = sql<boolean>`(closed_at is null and opened_at <= now())`;
export const isEscalated = sql<boolean>`(escalation is not null or overdue_at is not null)`;

export function openAndMatching({ org, connection, tool, cause, owner, owned, escalated }: CaseFilter): CaseCondition {
  return (cases) => {
    const conditions = [isOpen, cases.and({ org, connection, tool, cause, owner })];
    if (owned !== undefined) conditions.push(cases("owner", owned ? "is not" : "is", null));
    if (escalated !== undefined) conditions.push(cases(isEscalated, "=", escalated));
    return cases.and(conditions);
  };
}

const position = z.tuple([timestamp, id]);

export async function findCases({ db }: Reconciler, filter: CaseFilter & { cursor?: string; limit: number }) {
  const after = decodeCursor(filter.cursor, position);
  let query = db.selectFrom("cases").selectAll().where(openAndMatching(filter));
  if (after) query = query.where(sql<boolean>`(opened_at, operation_id) > (${after[0]}, ${after[1]})`);
  const rows = await query
    .orderBy("opened_at")
    .orderBy("operation_id")
    .limit(filter.limit + 1)
    .$castTo<OpenedCase>()
    .execute();
  return toPage(rows, filter.limit, (row) => [row.opened_at, row.operation_id]);
}

export function toCaseSummary(row: OpenedCase): CaseSummary {
  const escalatedAt = row.escalated_at ?? row.overdue_at;
  return {
    operationId: row.operation_id,
    tool: row.tool,
    connection: row.connection,
    tier: row.tier,
    subject: row.subject ?? undefined,
    state: row.state,
    cause: row.cause,
    evidenceVersion: row.evidence_version,
    openedAt: row.opened_at.toISOString(),
    closedAt: row.closed_at?.toISOString(),
    ageMs: Math.max(0, (row.closed_at?.getTime() ?? Date.now()) - row.opened_at.getTime()),
    owner: row.owner ?? undefined,
    checks: row.checks,
    lastCheckAt: row.last_check_at?.toISOString(),
    nextCheckAt: row.next_check_at?.toISOString(),
    escalation: escalatedAt ? { reason: row.escalation ?? "overdue", at: escalatedAt.toISOString() } : undefined,
  };
}
