import type { Operation } from "../operation/operation.ts";

/** The database's time, carried forward by this process's monotonic clock. Each way round it errs towards safety. */
export type Clock = {
  /** Never ahead of the database, so no lease is seen to expire, nor an absence to become final, too early. */
  now(): number;
  /** A `performance.now()` value that comes no later than the database reaches `epochMs`. */
  localDeadline(epochMs: number): number;
};

/** An operation as it was read or written, with the time. */
export type Held = { operation: Operation; clock: Clock };

export const nowSql = "floor(extract(epoch from clock_timestamp()) * 1000)::float8";

/** `askedAt` is the `performance.now()` from before the query that read `databaseNow`. */
export function clockAt(databaseNow: number, askedAt: number): Clock {
  const answeredAt = performance.now();
  return {
    now: () => Math.floor(databaseNow + performance.now() - answeredAt),
    localDeadline: (epochMs) => askedAt + epochMs - databaseNow - 1,
  };
}
