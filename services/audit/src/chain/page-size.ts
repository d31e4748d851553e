import { sql } from "kysely";

const maxPageBytes = 3 * 1024 * 1024;

/** Postgres knows the length of a long value without fetching it. */
export const rowBytes = sql<number>`octet_length(details) + coalesce(octet_length(personal), 0)`.as("bytes");

/** As many rows as fit in one message, and at least one. A row can hold 256 KB of arguments. */
export function fitPage<Sized extends { bytes: number }>(rows: Sized[]): Sized[] {
  let total = 0;
  return rows.filter(({ bytes }, index) => {
    total += bytes;
    return index === 0 || total <= maxPageBytes;
  });
}
