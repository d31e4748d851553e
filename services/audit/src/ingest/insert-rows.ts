import { sql } from "kysely";
import type { Row } from "../chain/row.ts";
import type { Db } from "../tables.ts";

/** One statement, however many rows. */
export async function insertRows(trx: Db, rows: Row[]): Promise<void> {
  const texts = (value: (row: Row) => string | undefined) => sql`${rows.map(value)}::text[]`;
  // Far cheaper than an array, whose every element must be escaped, for values that hold no line break.
  const lines = (value: (row: Row) => string | number | undefined) =>
    sql`string_to_array(${rows.map(value).join("\n")}, E'\n', '')`;

  await sql`
    insert into trail (seq, at, id, org, type, actor_kind, actor_id, actor_name, tool, connection, mapping_version_id,
                       operation_id, details, personal_digest, hash, salt, subject, personal, erasure)
    select seq::bigint, at::timestamptz, id::uuid, org, type, actor_kind, actor_id, actor_name, tool, connection,
           mapping_version_id::uuid, operation_id::uuid, details, decode(personal_digest, 'hex'), decode(hash, 'hex'),
           salt::uuid, subject, personal, erasure
    from unnest(
      ${lines((row) => row.seq)}, ${lines((row) => row.at)}, ${lines((row) => row.id)}, ${lines((row) => row.org)},
      ${texts((row) => row.type)}, ${lines((row) => row.actor.kind)}, ${texts((row) => row.actor.id)},
      ${texts((row) => row.actor.name)}, ${texts((row) => row.tool)}, ${texts((row) => row.connection)},
      ${lines((row) => row.mappingVersionId)}, ${lines((row) => row.operationId)}, ${lines((row) => row.details)},
      ${lines((row) => row.personalDigest)}, ${lines((row) => row.hash)}, ${lines((row) => row.salt)},
      ${texts((row) => row.subject)}, ${lines((row) => row.personal)}, ${lines((row) => row.erasure)}
    ) as given (seq, at, id, org, type, actor_kind, actor_id, actor_name, tool, connection, mapping_version_id,
                operation_id, details, personal_digest, hash, salt, subject, personal, erasure)
  `.execute(trx);
}
