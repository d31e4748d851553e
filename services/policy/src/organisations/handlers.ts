import { orgName, Problem } from "@onceward/contracts";
import { decodeCursor, type Handlers, toPage } from "@onceward/runtime";
import { type Selectable, sql } from "kysely";
import type { Policy } from "../policy.ts";
import type { Tables } from "../tables.ts";

const describe = ({ name, mcp_connections, created_at }: Selectable<Tables["organisations"]>) => ({
  name,
  mcpConnections: mcp_connections,
  createdAt: created_at.toISOString(),
});

export function organisationHandlers({ store: { db, outbox } }: Policy): Handlers {
  return {
    async listOrganisations({ cursor, limit }) {
      const rows = await db
        .selectFrom("organisations")
        .selectAll()
        .where("name", ">", decodeCursor(cursor, orgName) ?? "")
        .orderBy("name")
        .limit(limit + 1)
        .execute();
      return toPage(rows.map(describe), limit, ({ name }) => name);
    },

    putOrganisation: ({ org, mcpConnections }, { actor }) =>
      outbox.transaction(async (trx, emit) => {
        const { isNew, ...row } = await trx
          .insertInto("organisations")
          .values({ name: org, mcp_connections: mcpConnections })
          .onConflict((conflict) =>
            conflict
              .column("name")
              .doUpdateSet({ mcp_connections: mcpConnections, revision: sql`organisations.revision + 1` }),
          )
          .returningAll()
          .returning(sql<boolean>`revision = 0`.as("isNew"))
          .executeTakeFirstOrThrow();
        const connections = await trx
          .selectFrom("connections")
          .innerJoin("connection_versions as version", "version.id", "version_id")
          .select("config")
          .where("connections.org", "=", org)
          .execute();
        const inUse = connections.filter(({ config }) => config.kind === "mcp").length;
        if (inUse > row.mcp_connections) {
          throw new Problem(
            409,
            "in_use",
            `${org} has ${inUse} MCP connections. Remove some before lowering its quota.`,
          );
        }
        if (isNew || mcpConnections !== undefined) {
          const type = isNew ? "organisation.created" : "organisation.changed";
          emit({ org, type, actor, details: { mcpConnections: row.mcp_connections } });
        }
        return describe(row);
      }),
  };
}
