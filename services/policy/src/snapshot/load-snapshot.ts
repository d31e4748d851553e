import { type Kysely, sql } from "kysely";
import { indexByTarget } from "../decisions/identity-rule.ts";
import type { Tables } from "../tables.ts";
import { emptySnapshot, type Snapshot } from "./snapshot.ts";

type Db = Kysely<Tables>;

/** Mapping versions never change, so those that `previous` holds are not read or compiled again. */
export function loadSnapshot(db: Db, org: string, previous: Snapshot | undefined): Promise<Snapshot> {
  return db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (trx) => {
      const row = await trx.selectFrom("organisations").selectAll().where("name", "=", org).executeTakeFirst();
      if (!row) return emptySnapshot(org);
      return {
        org,
        revision: row.revision,
        mcpConnections: row.mcp_connections,
        formats: row.formats ?? undefined,
        connections: await loadConnections(trx, org),
        listings: await loadListingDigests(trx, org),
        tools: await loadTools(trx, org, previous),
        pauses: await loadPauses(trx, org),
        identities: await loadIdentities(trx, org),
      };
    });
}

async function loadConnections(db: Db, org: string): Promise<Snapshot["connections"]> {
  const rows = await db
    .selectFrom("connections")
    .innerJoin("connection_versions as version", "version.id", "version_id")
    .select(["id", "version.name", "config", "secrets", "secret_digests as secretDigests", "created_at"])
    .where("connections.org", "=", org)
    .orderBy("connections.name")
    .execute();
  return new Map(
    rows.map(({ created_at, ...row }) => [row.name, { ...row, org, changedAt: created_at.toISOString() }]),
  );
}

async function loadListingDigests(db: Db, org: string): Promise<Snapshot["listings"]> {
  const rows = await db.selectFrom("listings").select(["connection", "digest"]).where("org", "=", org).execute();
  return new Map(rows.map(({ connection, digest }) => [connection, digest]));
}

async function loadTools(db: Db, org: string, previous: Snapshot | undefined): Promise<Snapshot["tools"]> {
  const rows = await db
    .selectFrom("tools")
    .selectAll()
    .where("org", "=", org)
    .orderBy("name", (order) => order.collate("C"))
    .execute();
  const versions = new Map([...(previous?.tools.values() ?? [])].map(({ version }) => [version.id, version]));
  const missing = rows.map(({ version_id }) => version_id).filter((id) => !versions.has(id));
  if (missing.length > 0) {
    const found = await db
      .selectFrom("mapping_versions")
      .select("body")
      .where(sql<boolean>`id = any(${missing})`)
      .execute();
    for (const { body } of found) versions.set(body.id, body);
  }
  return new Map(
    rows.flatMap(({ name, version_id, mapped, suspension }) => {
      const version = versions.get(version_id);
      return version ? [[name, { version, mapped, suspension: suspension ?? undefined }]] : [];
    }),
  );
}

async function loadPauses(db: Db, org: string): Promise<Snapshot["pauses"]> {
  const rows = await db
    .selectFrom("pauses")
    .select(["scope", "name", "reason", "paused_by as by", "paused_at"])
    .where("org", "=", org)
    .orderBy("paused_at")
    .execute();
  return rows.map(({ paused_at, ...pause }) => ({ ...pause, at: paused_at.toISOString() }));
}

async function loadIdentities(db: Db, org: string): Promise<Snapshot["identities"]> {
  const rows = await db
    .selectFrom("mapping_versions")
    .select(["tool", "identity"])
    .distinct()
    .where("org", "=", org)
    .where("identity", "is not", null)
    .execute();
  return indexByTarget(rows.map(({ tool, identity }) => ({ tool, rule: JSON.parse(identity as string) })));
}
