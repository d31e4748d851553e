import type { OutputOf, ParsedInputOf } from "@onceward/contracts";
import { decodeCursor, encodeCursor } from "@onceward/runtime";
import { type Expression, sql } from "kysely";
import { z } from "zod";
import { fitPage, rowBytes } from "../chain/page-size.ts";
import { toTrailRow } from "../chain/row.ts";
import { selectRows, trailOf } from "../chain/select-rows.ts";
import type { Db } from "../tables.ts";

type Search = ParsedInputOf<"searchTrail">;
type Condition = Expression<boolean>;
type Place = { at: Date; seq: string };

const cursorShape = z.object({
  at: z.iso.datetime().transform((at) => new Date(at)),
  seq: z.string().regex(/^\d{1,18}$/),
});

const rowsPerScan = 50_000;
const scanBudgetMs = 3000;

const routineTypes = ["call.answered", "operation.recorded"];
/** Word for word the condition of the index `trail_changes`. */
const isChange = sql<boolean>`(type not in ('call.answered', 'operation.recorded') or actor_kind = 'person')`;

/**
 * Reads along the most selective index, and tests the other filters on what that yields. A search that matches little
 * hands back a cursor when its time is up, so no size of trail makes it time out.
 */
export async function searchTrail(db: Db, search: Search): Promise<OutputOf<"searchTrail">> {
  const giveUpAt = performance.now() + scanBudgetMs;
  const found: (Place & { bytes: number })[] = [];
  let before: Place | undefined = decodeCursor(search.cursor, cursorShape);
  do {
    const scanned = await scan(db, search, before, search.limit + 1 - found.length);
    found.push(...scanned.filter(({ matches }) => matches));
    before = scanned.find(({ last }) => last);
  } while (before && found.length <= search.limit && performance.now() < giveUpAt);

  const page = fitPage(found.slice(0, search.limit));
  const next = page.length < found.length ? page.at(-1) : before;
  const rows = await selectRows(
    trailOf(db, search.org)
      .where(sql<boolean>`seq = any(${page.map(({ seq }) => seq)})`)
      .orderBy("at", "desc")
      .orderBy("seq", "desc"),
  );
  return { items: rows.map(toTrailRow), nextCursor: next && encodeCursor({ at: next.at, seq: next.seq }) };
}

/** The first matches among the next rows, and the last of those rows if the scan got that far. */
async function scan(db: Db, search: Search, before: Place | undefined, limit: number) {
  const all = (conditions: Condition[]) => sql.join([sql`true`, ...conditions], sql` and `);
  const query = sql<Place & { bytes: number; matches: boolean; last: boolean }>`
    select at, seq, bytes, matches, number = ${rowsPerScan} as last from (
      select at, seq, ${rowBytes}, coalesce(${all(filters(search))}, false) as matches,
             row_number() over (order by at desc, seq desc rows unbounded preceding) as number
      from trail where ${all([indexed(search), ...range(search, before)])}
      order by at desc, seq desc limit ${rowsPerScan}
    ) scanned where matches or number = ${rowsPerScan} limit ${limit}
  `;
  return db.transaction().execute(async (trx) => {
    // Postgres would rather sort all of an organisation's rows, if it has not yet noticed how many there are.
    if (!search.operationId) await sql`set local enable_sort = off`.execute(trx);
    return (await query.execute(trx)).rows;
  });
}

function indexed({ operationId, subject, tool, person, type, changesOnly }: Search): Condition {
  if (operationId) return sql`operation_id = ${operationId}`;
  if (subject) return sql`subject = ${subject}`;
  const excludesCalls = type && !routineTypes.some((routine) => `${routine}.`.startsWith(`${type}.`));
  if (person || changesOnly || excludesCalls) return isChange;
  return tool ? sql`tool = ${tool}` : sql`true`;
}

function range({ org, from, to }: Search, before: Place | undefined): Condition[] {
  return present([
    sql`org = ${org}`,
    from && sql`at >= ${new Date(from)}`,
    to && sql`at < ${new Date(to)}`,
    before && sql`at <= ${before.at} and (at < ${before.at} or seq < ${before.seq})`,
  ]);
}

function filters({ person, actor, tool, connection, subject, type, changesOnly }: Search): Condition[] {
  return present([
    person && sql`actor_kind = 'person' and actor_id = ${person.toLowerCase()}`,
    actor && sql`${actor} in (actor_id, actor_name)`,
    tool && sql`tool = ${tool}`,
    connection && sql`connection = ${connection}`,
    subject && sql`subject = ${subject}`,
    type && sql`(type = ${type} or starts_with(type, ${`${type}.`}))`,
    changesOnly && isChange,
  ]);
}

const present = (conditions: (Condition | "" | false | undefined)[]) =>
  conditions.filter((condition) => typeof condition === "object");
