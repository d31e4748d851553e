import { id, type ParsedInputOf, timestamp } from "@onceward/contracts";
import { decodeCursor, toPage } from "@onceward/runtime";
import { type Kysely, sql } from "kysely";
import { z } from "zod";
import { keys } from "../ledger/keys.ts";
import type { Operation } from "../operation/operation.ts";
import type { Tables } from "../tables.ts";

type Db = Kysely<Tables>;

const lowestId = "00000000-0000-0000-0000-000000000000";
// Not a parameter, so that the planner can use the partial indexes.
const isUnresolved = sql<boolean>`unresolved`;

const documents = (db: Db) => db.selectFrom("operations").select("document");

async function pageOf(
  query: ReturnType<typeof documents>,
  limit: number,
  positionOf: (operation: Operation) => unknown,
) {
  const rows = await query.limit(limit + 1).execute();
  return toPage(
    rows.map(({ document }): Operation => JSON.parse(document)),
    limit,
    positionOf,
  );
}

export function findOperations(db: Db, filter: ParsedInputOf<"listOperations">) {
  const { org, conversationId, subject, idempotencyKey, changedSince, tool, state, unresolved, cursor, limit } = filter;
  let query = documents(db).where("org", "=", org);
  if (conversationId) query = query.where("conversation_id", "=", conversationId);
  if (subject) query = query.where("subject", "=", subject);
  if (tool) query = query.where("tool", "=", tool);
  if (state) query = query.where("state", "=", state);
  if (unresolved || state === "unknown" || state === "in_progress") query = query.where(isUnresolved);
  if (unresolved === false) query = query.where("unresolved", "=", false);
  if (idempotencyKey) {
    const key = keys.idempotency(org, idempotencyKey);
    query = query.where("id", "=", db.selectFrom("operation_keys").select("operation_id").where("key", "=", key));
  }

  if (changedSince) {
    const [at, after] = decodeCursor(cursor, z.tuple([timestamp, id])) ?? [changedSince, lowestId];
    query = query.where(sql<boolean>`(changed_at, id) > (${at}::timestamptz, ${after}::uuid)`);
    return pageOf(query.orderBy("changed_at").orderBy("id"), limit, ({ changedAt, id }) => [changedAt, id]);
  }
  const before = decodeCursor(cursor, id);
  if (before) query = query.where("id", "<", before);
  return pageOf(query.orderBy("id", "desc"), limit, ({ id }) => id);
}

type UnresolvedFilter = ParsedInputOf<"listUnresolved"> & { awaitingApproval?: true };

export function findUnresolved(db: Db, { org, changedWithinMs, awaitingApproval, cursor, limit }: UnresolvedFilter) {
  let query = documents(db).where(isUnresolved);
  if (org) query = query.where("org", "=", org);
  if (awaitingApproval) query = query.where("awaiting_approval", "=", true);
  if (changedWithinMs !== undefined)
    query = query.where("changed_at", ">", sql<Date>`now() - ${changedWithinMs} * interval '1 ms'`);
  const after = decodeCursor(cursor, z.tuple([z.string(), id]));
  if (after) query = query.where(sql<boolean>`(org, id) > (${after[0]}, ${after[1]}::uuid)`);
  return pageOf(query.orderBy("org").orderBy("id"), limit, ({ org, id }) => [org, id]);
}
