import { type Checkpoint, checkpoint, type Gap, Problem, type TrailEntry, trailGap } from "@onceward/contracts";
import { fitPage, rowBytes } from "../chain/page-size.ts";
import { type Row, toEntry } from "../chain/row.ts";
import { selectRows, trailOf } from "../chain/select-rows.ts";
import type { Db } from "../tables.ts";

/** All that the database holds for some consecutive places in a chain. */
export type Stretch = { rows: Row[]; gaps: Gap[]; checkpoints: Checkpoint[]; through: number };

// Few enough that checking them never holds up the calls that share this process for long.
const rowsPerStretch = 2000;

/** The caller provides one snapshot, or the lock that keeps retention from running meanwhile. */
export async function readStretch(trx: Db, org: string, after: number, upTo: number): Promise<Stretch> {
  // The first stretch has no lower bound, so that a row slipped in below the start is seen too.
  const from = String(after === 0 ? Number.MIN_SAFE_INTEGER : after + 1);
  const onwards = trailOf(trx, org).where("seq", ">=", from).orderBy("seq");
  const sizes = await onwards
    .select(["seq", rowBytes])
    .where("seq", "<=", String(upTo))
    .limit(rowsPerStretch)
    .execute();
  const fitting = fitPage(sizes);
  const isLast = fitting.length === sizes.length && sizes.length < rowsPerStretch;
  const through = isLast ? String(upTo) : (fitting.at(-1)?.seq as string);

  const gaps = await trx
    .selectFrom("gaps")
    .select("entry")
    .where("org", "=", org)
    .where("first", ">=", from)
    .where("first", "<=", through)
    .orderBy("first")
    .execute();
  const checkpoints = await trx
    .selectFrom("checkpoints")
    .select("entry")
    .where("org", "=", org)
    .where("seq", ">=", from)
    .where("seq", "<=", through)
    .execute();
  return {
    rows: await selectRows(onwards.where("seq", "<=", through)),
    // A mangled entry counts as absent, which for a gap means that its rows are missing.
    gaps: gaps.flatMap(({ entry }) => trailGap.safeParse(entry).data ?? []),
    checkpoints: checkpoints.flatMap(({ entry }) => checkpoint.safeParse(entry).data ?? []),
    through: Number(through),
  };
}

/** The gap that starts nearest before a place in the chain. */
export async function gapBefore(trx: Db, org: string, seq: number): Promise<Gap | undefined> {
  const found = await trx
    .selectFrom("gaps")
    .select("entry")
    .where("org", "=", org)
    .where("first", "<", String(seq))
    .orderBy("first", "desc")
    .limit(1)
    .executeTakeFirst();
  return trailGap.safeParse(found?.entry).data;
}

export async function readEntries(db: Db, org: string, after: number, upTo: number) {
  const { rows, gaps, checkpoints, through } = await db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (trx) => {
      const behind = await gapBefore(trx, org, after + 1);
      if (after > 0 && behind && behind.last > after) {
        throw new Problem(409, "trail_moved", "Retention has removed the rows that were being read. Start again.");
      }
      return readStretch(trx, org, after, upTo);
    });
  return { entries: inChainOrder([...gaps, ...rows.map(toEntry), ...checkpoints]) as TrailEntry[], through };
}

/** The sort is stable, so a checkpoint that is listed after the rows stays behind the row that it vouches for. */
export function inChainOrder<Piece extends Gap | { seq: number }>(pieces: Piece[]): Piece[] {
  const placeOf = (piece: Gap | { seq: number }) => ("first" in piece ? piece.first : piece.seq);
  return pieces.toSorted((one, other) => placeOf(one) - placeOf(other));
}
