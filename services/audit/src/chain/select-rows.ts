import type { Actor } from "@onceward/contracts";
import type { Selectable } from "kysely";
import type { Db, Tables } from "../tables.ts";
import type { Row } from "./row.ts";

export const trailOf = (db: Db, org: string) => db.selectFrom("trail").where("org", "=", org);

export type TrailQuery = ReturnType<typeof trailOf>;

export async function selectRows(query: TrailQuery): Promise<Row[]> {
  return (await query.selectAll().execute()).map(fromColumns);
}

function fromColumns(columns: Selectable<Tables["trail"]>): Row {
  return {
    org: columns.org,
    seq: Number(columns.seq),
    id: columns.id,
    at: new Date(columns.at).toJSON(),
    type: columns.type,
    actor: { kind: columns.actor_kind as Actor["kind"], id: columns.actor_id, name: columns.actor_name },
    tool: columns.tool ?? undefined,
    connection: columns.connection ?? undefined,
    mappingVersionId: columns.mapping_version_id ?? undefined,
    operationId: columns.operation_id ?? undefined,
    details: columns.details,
    personalDigest: columns.personal_digest?.toString("hex"),
    hash: columns.hash.toString("hex"),
    salt: columns.salt ?? undefined,
    subject: columns.subject ?? undefined,
    personal: columns.personal ?? undefined,
    erasure: columns.erasure ?? undefined,
  };
}
