import { canonicalJson } from "@onceward/json";
import { sql, type Transaction } from "kysely";
import { identityRuleOf } from "../decisions/identity-rule.ts";
import { exists, type Snapshot, type StoredConnection, type Tool } from "../snapshot/snapshot.ts";
import type { Tables } from "../tables.ts";
import { differing } from "./changes.ts";
import type { Before, Configuration, Edit } from "./plan.ts";

type Trx = Transaction<Tables>;

/** Someone else changed the organisation after the plan was made. */
export class Overtaken extends Error {}

/** Stores a plan, provided that the organisation is still at the revision from which it was made. */
export async function save(trx: Trx, snapshot: Snapshot, before: Before, after: Configuration, edit: Edit) {
  const { org } = snapshot;
  await claimRevision(trx, snapshot, after);
  for (const { name, after: connection } of differing(before.connections, after.connections)) {
    await saveConnection(trx, org, name, connection);
  }
  for (const { name: connection, after: listing } of differing(before.listings, after.listings)) {
    if (!listing) {
      await trx.deleteFrom("listings").where("org", "=", org).where("connection", "=", connection).execute();
      continue;
    }
    const sequence = edit.listings?.get(connection)?.sequence;
    const row = { digest: listing.digest, content: JSON.stringify(listing.content) };
    const stored = await trx
      .insertInto("listings")
      .values({ org, connection, sequence: sequence ?? 0, ...row })
      .onConflict((conflict) =>
        conflict
          .columns(["org", "connection"])
          .doUpdateSet(({ ref }) => ({ digest: row.digest, content: sql`${ref("excluded.content")}`, sequence }))
          .where("listings.sequence", "<=", sequence ?? Number.MAX_SAFE_INTEGER),
      )
      .executeTakeFirst();
    if (!stored.numInsertedOrUpdatedRows) throw new Overtaken();
  }
  const tools = differing(before.tools, after.tools);
  for (let start = 0; start < tools.length; start += rowsPerStatement) {
    await saveTools(trx, org, tools.slice(start, start + rowsPerStatement));
  }
}

const rowsPerStatement = 500;

async function claimRevision(trx: Trx, snapshot: Snapshot, { formats }: Configuration): Promise<void> {
  const { org: name, revision } = snapshot;
  const claim = exists(snapshot)
    ? trx
        .updateTable("organisations")
        .set({ revision: revision + 1, formats: formats ?? null })
        .where("name", "=", name)
        .where("revision", "=", revision)
        .returning("name")
    : trx
        .insertInto("organisations")
        .values({ name, formats })
        .onConflict((conflict) => conflict.doNothing())
        .returning("name");
  if (!(await claim.executeTakeFirst())) throw new Overtaken();
}

export const connectionRow = ({ id, org, name, config, secrets, secretDigests }: StoredConnection) => ({
  id,
  org,
  name,
  config: JSON.stringify(config),
  secrets: JSON.stringify(secrets),
  secret_digests: JSON.stringify(secretDigests),
});

async function saveConnection(trx: Trx, org: string, name: string, connection: StoredConnection | undefined) {
  if (!connection) return trx.deleteFrom("connections").where("org", "=", org).where("name", "=", name).execute();
  await trx.insertInto("connection_versions").values(connectionRow(connection)).execute();
  return trx
    .insertInto("connections")
    .values({ org, name, version_id: connection.id })
    .onConflict((conflict) => conflict.columns(["org", "name"]).doUpdateSet({ version_id: connection.id }))
    .execute();
}

async function saveTools(trx: Trx, org: string, entries: { name: string; before?: Tool; after?: Tool }[]) {
  const versions = entries.flatMap(({ before, after }) =>
    after && after.version !== before?.version ? after.version : [],
  );
  const versionRows = versions.map((body) => {
    const rule = identityRuleOf(body);
    const { id, tool, version } = body;
    return { id, org, tool, version, identity: rule && canonicalJson(rule), body: JSON.stringify(body) };
  });
  if (versionRows.length > 0) await trx.insertInto("mapping_versions").values(versionRows).execute();

  const toolRows = entries.flatMap(({ name, after }) => {
    if (!after) return [];
    const { version, mapped, suspension } = after;
    return { org, name, version_id: version.id, mapped, suspension: suspension ? JSON.stringify(suspension) : null };
  });
  await trx
    .insertInto("tools")
    .values(toolRows)
    .onConflict((conflict) =>
      conflict.columns(["org", "name"]).doUpdateSet({
        version_id: sql`excluded.version_id`,
        mapped: sql`excluded.mapped`,
        suspension: sql`excluded.suspension`,
      }),
    )
    .execute();
}
