import { durationMs, Problem } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import { sql } from "kysely";
import type { Discovery, Place } from "../tables.ts";
import { listOnSchedule } from "./discover.ts";
import { isFetched } from "./source.ts";

const shortestIntervalMs = 1000;
const refreshEveryMs = 60_000;
const maxListingsAtOnce = 64;

// A tenth either way keeps connections that were applied together from being listed together for ever.
const nextDueAt = (everyMs: string) =>
  sql<Date>`now() + ${sql.ref(everyMs)} * (0.9 + 0.2 * random()) * interval '1 millisecond'`;

/** The schedule is a table that all replicas share; each due listing is claimed by one of them. */
export function openSchedule(discovery: Discovery, { log, stopping }: ServiceContext) {
  const underWay = new Set<string>();
  let refreshAt = 0;

  async function list(place: Place): Promise<void> {
    const key = `${place.org}/${place.connection}`;
    if (underWay.has(key)) return;
    underWay.add(key);
    try {
      await listOnSchedule(discovery, place);
    } catch (err) {
      const cause = err instanceof Problem ? { code: err.code } : { err };
      if (!stopping.aborted) log.warn({ ...place, ...cause }, "a scheduled listing failed");
    } finally {
      underWay.delete(key);
    }
  }

  return {
    refreshSoon(): void {
      refreshAt = 0;
    },

    async refreshOnce(): Promise<void> {
      if (Date.now() < refreshAt) return;
      refreshAt = Date.now() + refreshEveryMs;
      await copyConnections(discovery).catch((error) => {
        refreshAt = 0;
        throw error;
      });
    },

    /** Does not wait for the listings, so that a server that hangs delays no other. */
    async startDueOnce(): Promise<void> {
      for (const place of await claimDue(discovery, maxListingsAtOnce - underWay.size)) void list(place);
    },
  };
}

/** The first listing is one interval away, because `apply` has just listed the connection itself. */
async function copyConnections({ db, bus }: Discovery): Promise<void> {
  const wanted = (await bus.request("listAllConnections", {}))
    .filter((connection) => connection.enabled && isFetched(connection))
    .map(({ org, name, listEvery }) => ({
      org,
      connection: name,
      every_ms: Math.max(durationMs(listEvery), shortestIntervalMs),
    }));
  await sql`
    with wanted as (
      select * from json_to_recordset(${JSON.stringify(wanted)}) as wanted (org text, connection text, every_ms float8)
    ), unwanted as (
      delete from schedule where not exists (
        select from wanted where (wanted.org, wanted.connection) = (schedule.org, schedule.connection)
      )
    )
    insert into schedule (org, connection, every_ms, due_at)
    select org, connection, every_ms, ${nextDueAt("every_ms")} from wanted order by org, connection
    on conflict (org, connection) do update
      set every_ms = excluded.every_ms, due_at = least(schedule.due_at, excluded.due_at)
      where schedule.every_ms <> excluded.every_ms`.execute(db);
}

async function claimDue({ db }: Discovery, limit: number): Promise<Place[]> {
  const { rows } = await sql<Place>`
    update schedule set due_at = ${nextDueAt("every_ms")}
    where (org, connection) in (
      select org, connection from schedule where due_at <= now() order by due_at limit ${limit} for update skip locked
    )
    returning org, connection`.execute(db);
  return rows;
}
