import type { Actor } from "@onceward/contracts";
import { sql } from "kysely";
import type { Db } from "../tables.ts";
import type { Row } from "./row.ts";

export const trailOf = (db: Db, org: string) => db.selectFrom("trail").where("org", "=", org);

export type TrailQuery = ReturnType<typeof trailOf>;

export async function selectRows(query: TrailQuery): Promise<Row[]> {
  const rows = await query
    .select(["org", "seq", "id", "type", "actor_kind", "actor_id", "actor_name", "tool", "connection"])
    .select(["mapping_version_id", "operation_id", "details", "salt", "subject", "personal", "erasure"])
    // The driver is slow to parse times and bytes, and a verification reads millions of them.
    .select([
      sql<number>`round(date_part('epoch', at) * 1000)`.as("at_ms"),
      sql<string | null>`encode(personal_digest, 'hex')`.as("digest_hex"),
      sql<string>`encode(hash, 'hex')`.as("hash_hex"),
    ])
    .execute();
  return rows.map((columns) => ({
    org: columns.org,
    seq: Number(columns.seq),
    id: columns.id,
    at: new Date(columns.at_ms).toJSON(),
    type: columns.type,
    actor: { kind: columns.actor_kind as Actor["kind"], id: columns.actor_id, name: columns.actor_name },
    tool: columns.tool ?? undefined,
    connection: columns.connection ?? undefined,
    mappingVersionId: columns.mapping_version_id ?? undefined,
    operationId: columns.operation_id ?? undefined,
    details: columns.details,
    personalDigest: columns.digest_hex ?? undefined,
    hash: columns.hash_hex,
    salt: columns.salt ?? undefined,
    subject: columns.subject ?? undefined,
    personal: columns.personal ?? undefined,
    erasure: columns.erasure ?? undefined,
  }));
}
