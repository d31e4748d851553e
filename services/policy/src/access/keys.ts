import { type ApiKey, durationMs, id, Problem } from "@onceward/contracts";
import { decodeCursor, type Handlers, newId, toPage } from "@onceward/runtime";
import { type Selectable, sql } from "kysely";
import { raiseRevision, requireOrganisation } from "../organisations/revision.ts";
import { expiryWithin, inOrder, requireGrantable } from "./grants.ts";
import type { Principals } from "./principals.ts";
import { newSecret } from "./secrets.ts";
import type { AccessStore, AccessTables } from "./tables.ts";

const defaultLifetime = "90d";

export const keyHandlers = ({ db, outbox }: AccessStore, principals: Principals): Handlers => ({
  async createKey({ org, name, roles, expiresIn }, { actor }) {
    const maker = await principals.require(actor);
    requireGrantable(maker, org, roles);
    await requireOrganisation(db, org);
    const lifetimeMs = durationMs(expiresIn ?? defaultLifetime);
    if (expiresIn && maker.expiresAt && Date.now() + lifetimeMs > Date.parse(maker.expiresAt)) {
      throw new Problem(403, "forbidden", `A key cannot outlive your own, which expires at ${maker.expiresAt}.`);
    }

    const { secret, hash } = newSecret("key");
    const made = { id: newId(), org, name, hash, hint: secret.slice(-4), roles: inOrder(roles), created_by: actor };
    return outbox.transaction(async (trx, emit) => {
      const row = await trx
        .insertInto("keys")
        .values({ ...made, expires_at: expiryWithin(maker, lifetimeMs) })
        .returningAll()
        .executeTakeFirstOrThrow();
      const key = toApiKey(row);
      const details = { keyId: key.id, name, roles: key.roles, expiresAt: key.expiresAt };
      emit({ org, type: "key.created", actor, details });
      return { ...key, key: secret };
    });
  },

  async listKeys({ org, cursor, limit }) {
    await requireOrganisation(db, org);
    const before = decodeCursor(cursor, id);
    const keys = db.selectFrom("keys").selectAll().where("org", "=", org);
    const rows = await (before ? keys.where("id", "<", before) : keys)
      .orderBy("id", "desc")
      .limit(limit + 1)
      .execute();
    return toPage(rows.map(toApiKey), limit, (key) => key.id);
  },

  revokeKey: ({ org, id }, { actor }) =>
    outbox.transaction(async (trx, emit) => {
      await raiseRevision(trx, org);
      const key = await trx
        .selectFrom("keys")
        .selectAll()
        .where("org", "=", org)
        .where("id", "=", id)
        .executeTakeFirst();
      if (!key) throw new Problem(404, "not_found", `${org} has no key with the id ${id}.`);
      if (key.revoked_at) return toApiKey(key);
      emit({ org, type: "key.revoked", actor, details: { keyId: key.id, name: key.name } });
      const revoked = trx.updateTable("keys").set({ revoked_at: sql`now()` }).where("id", "=", id).returningAll();
      return toApiKey(await revoked.executeTakeFirstOrThrow());
    }),
});

function toApiKey(row: Selectable<AccessTables["keys"]>): ApiKey {
  const unrevoked = row.expires_at > new Date() ? "active" : "expired";
  return {
    id: row.id,
    name: row.name,
    hint: row.hint,
    roles: row.roles,
    state: row.revoked_at ? "revoked" : unrevoked,
    createdBy: row.created_by,
    createdAt: row.created_at.toISOString(),
    expiresAt: row.expires_at.toISOString(),
    revokedAt: row.revoked_at?.toISOString(),
    lastUsedAt: row.last_used_at?.toISOString(),
  };
}
