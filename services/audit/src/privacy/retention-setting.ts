import type { Actor } from "@onceward/contracts";
import { sql } from "kysely";
import type { Keyring } from "../chain/keyring.ts";
import type { Db, Store } from "../tables.ts";

/** The setting is sealed, so that writing to the database is not enough to have rows removed and signed for. */
const sealed = (org: string, days: number) => ["retention", org, days];

export const isSealed = (keyring: Keyring, { org, days, seal }: { org: string; days: number; seal: string }) =>
  keyring.seals(sealed(org, days)).includes(seal);

export async function getRetention(db: Db, org: string): Promise<{ days: number | null }> {
  const setting = await db.selectFrom("retention").select("days").where("org", "=", org).executeTakeFirst();
  return { days: setting?.days ?? null };
}

export function setRetention({ outbox }: Store, keyring: Keyring, org: string, days: number | null, actor: Actor) {
  return outbox.transaction(async (trx, emit) => {
    const { days: from } = await getRetention(trx, org);
    if (days === null) await trx.deleteFrom("retention").where("org", "=", org).execute();
    else {
      const setting = { days, seal: keyring.seal(sealed(org, days)), swept_seq: 0, due_at: sql<Date>`now()` };
      await trx
        .insertInto("retention")
        .values({ org, ...setting })
        .onConflict((conflict) => conflict.column("org").doUpdateSet(setting))
        .execute();
    }
    if (from !== days) emit({ org, type: "retention.changed", actor, details: { days, from } });
    return { days };
  });
}
