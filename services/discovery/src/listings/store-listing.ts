import type { Actor } from "@onceward/contracts";
import { digestJson } from "@onceward/json";
import { sql, type Transaction } from "kysely";
import { mapInSlices } from "../map-in-slices.ts";
import type { Discovery, Place, Tables } from "../tables.ts";
import type { Proposed } from "./source.ts";

/** One try at listing a connection. */
export type Run = { place: Place; sequence: string; actor: Actor };

type ToolRow = Pick<Tables["tools"], "name" | "definition" | "definition_digest" | "proposal">;

const now = sql<Date>`now()`;
const rowsPerStatement = 250;
// A server that puts the time in its descriptions would otherwise fill the database.
const historyRowsPerConnection = 20_000;

export async function startRun({ db }: Discovery, place: Place, actor: Actor): Promise<Run> {
  const { sequence } = await db
    .selectNoFrom(sql<string>`nextval('listing_sequence')`.as("sequence"))
    .executeTakeFirstOrThrow();
  return { place, sequence, actor };
}

/** Notes that the source is as it was last time. False if it is not, or if policy has yet to take that listing. */
export async function confirmUnchanged({ db }: Discovery, { place, sequence }: Run, sourceDigest: string) {
  const { numUpdatedRows } = await db
    .updateTable("listings")
    .set({ sequence: sql`greatest(sequence, ${sequence})`, listed_at: now })
    .where((where) => where.and({ ...place, source_digest: sourceDigest, handed_over: true }))
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

/** Does nothing if a listing that started later is stored already. */
export async function storeListing(
  { outbox }: Discovery,
  { place, sequence, actor }: Run,
  { url, sourceDigest, tools, setAside }: Proposed & { url: string; sourceDigest: string },
): Promise<void> {
  const rows = await mapInSlices(tools, ({ definition, proposal }) => ({
    name: definition.name,
    definition: JSON.stringify(definition),
    definition_digest: digestJson(definition),
    proposal: JSON.stringify(proposal),
  }));
  const listing = {
    sequence,
    url,
    source_digest: sourceDigest,
    set_aside: JSON.stringify(setAside),
    handed_over: false,
    listed_at: now,
  };
  return outbox.transaction(async (trx, emit) => {
    // This also locks the row, so that the tools below are compared and replaced by one listing at a time.
    const isNewest = await trx
      .insertInto("listings")
      .values({ ...place, ...listing })
      .onConflict((conflict) =>
        conflict.columns(["org", "connection"]).doUpdateSet(listing).where("listings.sequence", "<", sequence),
      )
      .returning("sequence")
      .executeTakeFirst();
    if (!isNewest) return;
    const counts = await replaceTools(trx, place, rows);
    if (counts.added + counts.changed + counts.removed === 0) return;
    await trimHistory(trx, place);
    emit({ ...place, type: "listing.changed", actor, details: { ...counts, setAside: setAside.length } });
  });
}

async function replaceTools(trx: Transaction<Tables>, place: Place, rows: ToolRow[]) {
  const stored = await trx
    .selectFrom("tools")
    .select(["name", "definition_digest", "proposal", "changed_at"])
    .where((where) => where.and(place))
    .execute();
  const before = new Map(stored.map((row) => [row.name, row]));
  const isRedefined = (row: ToolRow) => before.get(row.name)?.definition_digest !== row.definition_digest;
  const listed = new Set(rows.map(({ name }) => name));
  const removed = stored.map(({ name }) => name).filter((name) => !listed.has(name));

  // A proposal can change alone, because it depends on the connection's other tools.
  const stale = rows.filter((row) => isRedefined(row) || before.get(row.name)?.proposal !== row.proposal);
  const outdated = [...removed, ...stale.map(({ name }) => name)];
  await trx
    .deleteFrom("tools")
    .where((where) => where.and(place))
    .where(sql<boolean>`name = any(${outdated})`)
    .execute();
  for (const chunk of inChunks(stale)) {
    const changedAt = (row: ToolRow) => (!isRedefined(row) && before.get(row.name)?.changed_at) || now;
    const values = chunk.map((row) => ({ ...place, ...row, changed_at: changedAt(row) }));
    await trx.insertInto("tools").values(values).execute();
  }

  const history = [
    ...rows.filter(isRedefined).map(({ name, definition }) => {
      return { ...place, name, definition, change: before.has(name) ? ("changed" as const) : ("added" as const) };
    }),
    ...removed.map((name) => ({ ...place, name, definition: null, change: "removed" as const })),
  ];
  for (const chunk of inChunks(history)) await trx.insertInto("history").values(chunk).execute();

  const count = (kind: string) => history.filter(({ change }) => change === kind).length;
  return { added: count("added"), changed: count("changed"), removed: removed.length };
}

async function trimHistory(trx: Transaction<Tables>, place: Place): Promise<void> {
  const newestToDrop = trx
    .selectFrom("history")
    .select("id")
    .where((where) => where.and(place))
    .orderBy("id", "desc")
    .offset(historyRowsPerConnection)
    .limit(1);
  await trx
    .deleteFrom("history")
    .where((where) => where.and(place))
    .where("id", "<=", newestToDrop)
    .execute();
}

function* inChunks<Row>(rows: Row[]): Generator<Row[]> {
  for (let at = 0; at < rows.length; at += rowsPerStatement) yield rows.slice(at, at + rowsPerStatement);
}

/** Applying a draft replaces policy's listing, so the next scheduled one must reach policy even if it is unchanged. */
export async function forgetHandOver({ db }: Discovery, place: Place): Promise<void> {
  await db
    .updateTable("listings")
    .set({ handed_over: false })
    .where((where) => where.and(place))
    .execute();
}

export async function recordFailure({ db }: Discovery, { place, sequence }: Run, detail: string): Promise<void> {
  const failure = { sequence, detail: detail.replaceAll("\0", ""), at: now };
  await db
    .insertInto("failures")
    .values({ ...place, ...failure })
    .onConflict((conflict) =>
      conflict.columns(["org", "connection"]).doUpdateSet(failure).where("failures.sequence", "<", sequence),
    )
    .execute();
}
