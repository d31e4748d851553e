import type { ConnectionVersion, SealedSecret, SecretBinding } from "@onceward/contracts";
import type { Vault } from "@onceward/vault";
import { type Kysely, sql } from "kysely";
import type { KeptSecretsTable, SendingTables } from "../tables.ts";
import { bindingOf, type Secrets } from "./secrets.ts";

/** Names one row of `kept_secrets`. */
export type Place = SecretBinding & Pick<KeptSecretsTable, "purpose" | "variant">;

export type KeptSecrets = ReturnType<typeof keepSecrets>;

export const placeColumns = ["org", "connection", "purpose", "variant", "origin"] as const;

export const placeOf = (connection: ConnectionVersion, purpose: Place["purpose"], variant = ""): Place => ({
  ...bindingOf(connection),
  purpose,
  variant,
});

export const fromNow = (ms: number) => sql<Date>`now() + ${ms} * interval '1 ms'`;

/** Secrets that the invoker obtains itself. They are sealed, and unsealed on the record, like any other. */
export function keepSecrets(db: Kysely<SendingTables>, vault: Vault, secrets: Secrets) {
  return {
    find: (place: Place) =>
      db
        .selectFrom("kept_secrets")
        .select(["sealed", "revision", "revoked", "public_key"])
        .where((row) => row.and(place))
        .executeTakeFirst(),

    seal: (value: object, place: Place) => vault.seal(JSON.stringify(value), place),

    open: async <Value>(sealed: SealedSecret, place: Place): Promise<Value> =>
      JSON.parse(await secrets.unseal(sealed, place, place.purpose)),

    async discardOnce(): Promise<void> {
      await db.deleteFrom("kept_secrets").where("discard_at", "<", fromNow(0)).execute();
    },
  };
}
