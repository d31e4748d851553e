import type { SealedSecret } from "@onceward/contracts";
import type { Kysely } from "kysely";
import { fromNow, type Place, placeColumns } from "../credentials/kept-secrets.ts";
import type { SendingTables } from "../tables.ts";

type Db = Kysely<SendingTables>;

/** True if this replica, and no other, may now renew that revision. */
export async function leaseGrant(db: Db, place: Place, revision: number, leaseMs: number, discardAfterMs?: number) {
  const lease = { leased_until: fromNow(leaseMs), discard_at: discardAfterMs ? fromNow(discardAfterMs) : null };
  const leased = await db
    .insertInto("kept_secrets")
    .values({ ...place, ...lease })
    .onConflict((conflict) =>
      conflict
        .columns(placeColumns)
        .doUpdateSet(lease)
        .where("kept_secrets.revision", "=", revision)
        .where("kept_secrets.revoked", "=", false)
        .where((row) =>
          row.or([row("kept_secrets.leased_until", "is", null), row("kept_secrets.leased_until", "<", fromNow(0))]),
        ),
    )
    .returning("id")
    .executeTakeFirst();
  return leased !== undefined;
}

const updateRevision = (db: Db, place: Place, revision: number) =>
  db.updateTable("kept_secrets").where((row) => row.and({ ...place, revision }));

/** Does nothing if the grant was replaced meanwhile. */
export async function saveRenewedGrant(db: Db, place: Place, revision: number, sealed: SealedSecret): Promise<boolean> {
  const saved = await updateRevision(db, place, revision)
    .set({ sealed, revision: revision + 1, leased_until: null, revoked: false })
    .executeTakeFirst();
  return saved.numUpdatedRows > 0n;
}

/** Keeps the revision, so that a slower replica which did get new tokens can still save them. */
export async function giveUpLease(db: Db, place: Place, revision: number, revoked: boolean): Promise<void> {
  await updateRevision(db, place, revision).set({ leased_until: null, revoked }).execute();
}

/** A new consent replaces every earlier grant of the connection. */
export async function saveNewGrant(db: Db, place: Place, sealed: SealedSecret): Promise<void> {
  const { org, connection, purpose, variant } = place;
  await db
    .deleteFrom("kept_secrets")
    .where((row) => row.and({ org, connection, purpose }))
    .where("variant", "!=", variant)
    .execute();
  await db
    .insertInto("kept_secrets")
    .values({ ...place, sealed, revision: 1 })
    .onConflict((conflict) =>
      conflict.columns(placeColumns).doUpdateSet((row) => ({
        sealed,
        revision: row("kept_secrets.revision", "+", 1),
        leased_until: null,
        revoked: false,
      })),
    )
    .execute();
}
