import type { Gap } from "@onceward/contracts";
import { sql } from "kysely";
import { origin, type Position, type Row } from "../chain/row.ts";
import { trailOf } from "../chain/select-rows.ts";
import { dayMs } from "../statistics/rollups.ts";
import type { Db } from "../tables.ts";
import type { Trail } from "../trail.ts";
import { gapBefore, inChainOrder, readStretch } from "../verification/read-stretch.ts";
import { findFinishedOperations } from "./held-operations.ts";
import { planGaps } from "./plan-gaps.ts";
import { isSealed } from "./retention-setting.ts";

/** These explain later rows, or the absence of earlier ones, so they never expire. */
const keptTypes = new Set(["mapping.confirmed", "key.created", "retention.changed", "trail.broken"]);

/** Sweeps the next stretch of the trail that has waited longest. A sweep starts over an hour after it ends. */
export function retainOnce(trail: Trail): Promise<"more" | undefined> {
  return trail.db.transaction().execute(async (trx) => {
    const setting = await trx
      .selectFrom("retention")
      .selectAll()
      .where("due_at", "<=", sql<Date>`now()`)
      .orderBy("due_at")
      .limit(1)
      .forUpdate()
      .skipLocked()
      .executeTakeFirst();
    if (!setting) return undefined;

    const { org, days } = setting;
    const genuine = isSealed(trail.keyring, setting);
    if (!genuine) trail.log.error({ org }, "a retention setting was not sealed with the audit key, and is ignored");
    const cutoff = new Date(Date.now() - days * dayMs);
    const swept = genuine ? await sweep({ ...trail, db: trx }, org, Number(setting.swept_seq), cutoff) : undefined;
    await trx
      .updateTable("retention")
      .set({ swept_seq: swept ?? 0, due_at: swept ? sql`now()` : sql`now() + interval '1 hour'` })
      .where("org", "=", org)
      .execute();
    return "more";
  });
}

/** Returns the last row that it looked at, unless there is nothing further to do. */
async function sweep({ db: trx, keyring, log }: Trail, org: string, after: number, cutoff: Date) {
  const stretch = await readStretch(trx, org, after, Number.MAX_SAFE_INTEGER);
  const isOld = ({ at }: Row) => Date.parse(at) < cutoff.getTime();
  const old = stretch.rows.filter(isOld);
  if (old.length === 0) return undefined;

  const operationIds = [...new Set(old.flatMap(({ operationId }) => operationId ?? []))];
  const finished = await findFinishedOperations(trx, org, operationIds, cutoff);
  const hasExpired = (row: Row) =>
    isOld(row) && !keptTypes.has(row.type) && (row.operationId === undefined || finished.has(row.operationId));

  const { start, joined } = await findStart(trx, org, after);
  const plan = planGaps(
    keyring,
    { org, ...start },
    inChainOrder([...joined, ...stretch.gaps, ...stretch.rows]),
    hasExpired,
  );
  if ("fault" in plan) log.error({ org, fault: plan.fault }, "rows that were tampered with are being kept");
  else if (plan.removed.length > 0) await replaceWithGaps(trx, org, plan.removed, plan.gaps);
  return stretch.rows.at(-1)?.seq;
}

/** Where to verify from: the start of the gap that the last stretch ended in, or else its last row. */
async function findStart(trx: Db, org: string, after: number): Promise<{ start: Position; joined: Gap[] }> {
  const gap = await gapBefore(trx, org, after + 1);
  if (gap && gap.last >= after) return { start: { seq: gap.first - 1, hash: gap.previous }, joined: [gap] };
  const row = await trailOf(trx, org).select("hash").where("seq", "=", String(after)).executeTakeFirst();
  return { start: row ? { seq: after, hash: row.hash.toString("hex") } : origin, joined: [] };
}

async function replaceWithGaps(trx: Db, org: string, removed: number[], gaps: Gap[]): Promise<void> {
  const [from, to] = [gaps.at(0)?.first, gaps.at(-1)?.last];
  await sql`delete from trail where org = ${org} and seq = any(${removed})`.execute(trx);
  await sql`delete from checkpoints where org = ${org} and seq = any(${removed})`.execute(trx);
  await sql`delete from gaps where org = ${org} and first between ${from} and ${to}`.execute(trx);
  await trx
    .insertInto("gaps")
    .values(gaps.map((entry) => ({ org, first: entry.first, last: entry.last, entry })))
    .execute();
}
