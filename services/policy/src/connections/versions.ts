import { Problem } from "@onceward/contracts";
import type { Handlers } from "@onceward/runtime";
import { sql } from "kysely";
import { raiseRevision } from "../organisations/revision.ts";
import type { Policy } from "../policy.ts";
import { requireConnection } from "./handlers.ts";

const unknownVersion = (id: string) => new Problem(404, "not_found", `There is no connection version ${id}.`);

/** Connections with their sealed secrets, for the other services. */
export function connectionVersionHandlers({ store: { db, outbox }, snapshots }: Policy): Handlers {
  const versions = db.selectFrom("connection_versions").select(["id", "org", "name", "config", "secrets"]);
  return {
    async getConnectionVersion({ id }) {
      const version = await versions.where("id", "=", id).executeTakeFirst();
      if (!version) throw unknownVersion(id);
      return version;
    },

    async getCurrentConnection({ org, name }) {
      const { id, config, secrets } = requireConnection(await snapshots.of(org), name);
      return { id, org, name, config, secrets };
    },

    async listAllConnections() {
      const rows = await db
        .selectFrom("connections")
        .innerJoin("connection_versions as version", "version.id", "version_id")
        .select(["version.org", "version.name", "config"])
        .execute();
      return rows.map(({ org, name, config: { kind, url, enabled, openapi, listEvery } }) => {
        return { org, name, kind, url, enabled, openapi, listEvery };
      });
    },

    listSealedVersions: ({ after }) =>
      versions
        .where(sql<boolean>`secrets::text <> '{}'`)
        .where("draft_until", "is", null)
        .$if(after !== undefined, (query) => query.where("id", ">", after as string))
        .orderBy("id")
        .limit(100)
        .execute(),

    // The one change ever made to a version. The secrets stay the same; only the key that wraps them is new.
    replaceSealedSecrets: ({ id, secrets }, { actor }) =>
      outbox.transaction(async (trx, emit) => {
        const version = await trx
          .updateTable("connection_versions")
          .set({ secrets: JSON.stringify(secrets) })
          .where("id", "=", id)
          .returning(["org", "name"])
          .executeTakeFirst();
        if (!version) throw unknownVersion(id);
        await raiseRevision(trx, version.org);
        const details = { versionId: id, secrets: Object.keys(secrets) };
        emit({ org: version.org, type: "credential.resealed", actor, connection: version.name, details });
        return {};
      }),
  };
}
