import { randomBytes } from "node:crypto";
import { type AlertDestination, alertBinding, defaultAgeingAfter, durationMs, Problem } from "@onceward/contracts";
import type { Handlers } from "@onceward/runtime";
import type { Sealer } from "@onceward/vault";
import { type Selectable, sql } from "kysely";
import type { Store } from "../tables.ts";
import type { AlertTables } from "./tables.ts";

function toDestination(row: Selectable<AlertTables["alert_destinations"]>): AlertDestination {
  const { origin, ageing_after, changed_by, changed_at } = row;
  return { origin, ageingAfter: ageing_after, changedBy: changed_by, changedAt: changed_at.toISOString() };
}

async function sealUrl(sealer: Sealer, org: string, url: string) {
  const { origin, username, password } = new URL(url);
  if (username || password) throw Problem.invalid([{ path: ["url"], message: "Must hold no user name or password" }]);
  // The form that Standard Webhooks libraries take.
  const signingSecret = `whsec_${randomBytes(32).toString("base64")}`;
  const seal = (secret: string) => sealer.seal(secret, alertBinding(org, origin));
  const secrets = JSON.stringify({ url: await seal(url), signingSecret: await seal(signingSecret) });
  return { signingSecret, columns: { origin, secrets } };
}

/** Where each organisation's alerts go. Policy seals the destination, and only the invoker can open it. */
export function alertHandlers({ db, outbox }: Store, sealer: Sealer): Handlers {
  const destinations = db.withTables<AlertTables>().selectFrom("alert_destinations");
  const findDestination = (org: string) => destinations.selectAll().where("org", "=", org).executeTakeFirst();

  return {
    async setAlertDestination({ org, url, ageingAfter }, { actor }) {
      if (!(await db.selectFrom("organisations").select("name").where("name", "=", org).executeTakeFirst())) {
        throw new Problem(404, "organisation_not_found", `There is no organisation ${org}.`);
      }
      const sealed = url === undefined ? undefined : await sealUrl(sealer, org, url);
      const change = { ageing_after: ageingAfter, changed_by: JSON.stringify(actor), changed_at: new Date() };

      return outbox.transaction(async (transaction, emit) => {
        const trx = transaction.withTables<AlertTables>();
        const save = sealed
          ? trx
              .insertInto("alert_destinations")
              .values({ org, ...change, ...sealed.columns, ageing_after: ageingAfter ?? defaultAgeingAfter })
              .onConflict((conflict) => conflict.column("org").doUpdateSet({ ...change, ...sealed.columns }))
              .returningAll()
          : trx.updateTable("alert_destinations").set(change).where("org", "=", org).returningAll();
        const row = await save.executeTakeFirst();
        if (!row) throw Problem.invalid([{ path: ["url"], message: "Needed, because there is no destination yet" }]);
        const details = { origin: row.origin, ageingAfter: row.ageing_after, newUrl: sealed !== undefined };
        emit({ type: "alert_destination.changed", org, actor, details });
        return { destination: toDestination(row), signingSecret: sealed?.signingSecret };
      });
    },

    async getAlertDestination({ org }) {
      const row = await findDestination(org);
      return { destination: row && toDestination(row) };
    },

    removeAlertDestination: ({ org }, { actor }) =>
      outbox.transaction(async (trx, emit) => {
        const removed = await trx
          .withTables<AlertTables>()
          .deleteFrom("alert_destinations")
          .where("org", "=", org)
          .returning("origin")
          .executeTakeFirst();
        if (removed) emit({ type: "alert_destination.removed", org, actor, details: removed });
        return { removed: removed !== undefined };
      }),

    async getSealedAlertDestination({ org }) {
      const row = await findDestination(org);
      return { destination: row && { origin: row.origin, ...row.secrets } };
    },

    async listSealedAlerts({ after = "" }) {
      const rows = await destinations.selectAll().where("org", ">", after).orderBy("org").limit(100).execute();
      return rows.map(({ org, origin, secrets }) => ({ id: org, binding: alertBinding(org, origin), secrets }));
    },

    async replaceSealedAlerts({ id, previous, secrets }) {
      await db
        .withTables<AlertTables>()
        .updateTable("alert_destinations")
        .set({ secrets: JSON.stringify(secrets) })
        .where("org", "=", id)
        .where(sql<boolean>`secrets = ${JSON.stringify(previous)}::jsonb`)
        .execute();
      return {};
    },

    async listAgeingThresholds() {
      const rows = await destinations
        .select(["org", "ageing_after"])
        .where("ageing_after", "<>", defaultAgeingAfter)
        .execute();
      return rows.map(({ org, ageing_after }) => ({ org, afterMs: durationMs(ageing_after) }));
    },

    getPolicyOutboxLag: () => outbox.lag(),
  };
}
