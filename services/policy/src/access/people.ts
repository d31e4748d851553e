import { type Person, Problem, text } from "@onceward/contracts";
import { decodeCursor, type Handlers, toPage } from "@onceward/runtime";
import { type Selectable, sql } from "kysely";
import { raiseRevision, requireOrganisation } from "../organisations/revision.ts";
import { grantableRoles, inOrder, requireGrantable } from "./grants.ts";
import type { Principals } from "./principals.ts";
import type { AccessStore, AccessTables } from "./tables.ts";

export const peopleHandlers = ({ db, outbox }: AccessStore, principals: Principals): Handlers => ({
  async whoAmI(_input, { actor }) {
    const principal = await principals.require(actor);
    const organisations = Object.entries(principal.roles)
      .map(([org, roles]) => ({ org, roles, mayGrant: grantableRoles(principal, org) }))
      .sort((one, other) => one.org.localeCompare(other.org));
    return { actor, operator: principal.operator, organisations, expiresAt: principal.expiresAt };
  },

  async listPeople({ org, cursor, limit }) {
    await requireOrganisation(db, org);
    const rows = await db
      .selectFrom("people")
      .selectAll()
      .where("org", "=", org)
      .where("email", ">", decodeCursor(cursor, text(254)) ?? "")
      .orderBy("email")
      .limit(limit + 1)
      .execute();
    return toPage(rows.map(toPerson), limit, ({ email }) => email);
  },

  async setPerson({ org, email, roles }, { actor }) {
    const granter = await principals.require(actor);
    return outbox.transaction(async (trx, emit) => {
      await raiseRevision(trx, org);
      const before = await trx
        .selectFrom("people")
        .selectAll()
        .where("org", "=", org)
        .where("email", "=", email)
        .executeTakeFirst();
      const from = before?.roles ?? [];
      const added = roles.filter((role) => !from.includes(role));
      requireGrantable(granter, org, added);
      if (before && added.length === 0 && from.every((role) => roles.includes(role))) return toPerson(before);

      const grant = { roles: inOrder(roles), granted_by: actor, granted_at: sql<Date>`now()` };
      const row = await trx
        .insertInto("people")
        .values({ org, email, ...grant })
        .onConflict((conflict) => conflict.columns(["org", "email"]).doUpdateSet(grant))
        .returningAll()
        .executeTakeFirstOrThrow();
      emit({
        org,
        type: before ? "person.changed" : "person.added",
        actor,
        details: { email, roles: row.roles, from },
      });
      return toPerson(row);
    });
  },

  removePerson: ({ org, email }, { actor }) =>
    outbox.transaction(async (trx, emit) => {
      await raiseRevision(trx, org);
      const row = await trx
        .deleteFrom("people")
        .where("org", "=", org)
        .where("email", "=", email)
        .returningAll()
        .executeTakeFirst();
      if (!row) throw new Problem(404, "not_found", `${email} has no role in ${org}.`);
      // Otherwise adding them again would bring their old sign-ins back to life.
      await sql`
        delete from tokens where actor ->> 'kind' = 'person' and actor ->> 'id' = ${email}
        and not exists (select from people where email = ${email})
      `.execute(trx);
      emit({ org, type: "person.removed", actor, details: { email, from: row.roles } });
      return toPerson(row);
    }),
});

const toPerson = (row: Selectable<AccessTables["people"]>): Person => ({
  email: row.email,
  name: row.name ?? undefined,
  roles: row.roles,
  grantedBy: row.granted_by,
  grantedAt: row.granted_at.toISOString(),
  signedInAt: row.signed_in_at?.toISOString(),
});
