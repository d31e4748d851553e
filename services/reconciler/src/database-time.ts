import { sql } from "kysely";

/** By the database's clock, which is the only one that all replicas share. */
export const fromNow = (ms: number) => sql<Date>`now() + ${ms}::float8 * interval '1 ms'`;
