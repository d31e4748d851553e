import { type ConnectionVersion, serviceActor } from "@onceward/contracts";
import type { Log } from "@onceward/runtime";
import { LRUCache } from "lru-cache";
import type { SendingStore } from "../tables.ts";

export type Attention = ReturnType<typeof trackAttention>;

/** Marks a connection whose credential is being refused, and clears the mark once it works again. */
export function trackAttention({ outbox }: SendingStore, log: Log) {
  // Spares Postgres a statement for each call. It lapses, because another replica may have seen otherwise.
  const lastSaved = new LRUCache<string, boolean>({ max: 10_000, ttl: 60_000 });

  function save({ org, name: connection }: ConnectionVersion, detail: string | undefined): Promise<void> {
    const event = { org, connection, actor: serviceActor("invoker") };
    return outbox.transaction(async (trx, emit) => {
      if (detail) {
        const insert = trx.insertInto("failing_credentials").values({ org, connection, detail });
        const isNew = await insert
          .onConflict((conflict) => conflict.doNothing())
          .returning("org")
          .executeTakeFirst();
        if (isNew) emit({ ...event, type: "credential.failing", details: { detail } });
      } else {
        const mark = trx.deleteFrom("failing_credentials").where("org", "=", org).where("connection", "=", connection);
        if (await mark.returning("org").executeTakeFirst())
          emit({ ...event, type: "credential.recovered", details: {} });
      }
    });
  }

  /** `detail` says what is wrong. Without it, the credential has just worked. */
  return async function note(connection: ConnectionVersion, detail?: string): Promise<void> {
    const key = `${connection.org} ${connection.name}`;
    if (lastSaved.get(key) === !detail) return;
    lastSaved.set(key, !detail);
    await save(connection, detail).catch((err) => {
      lastSaved.delete(key);
      log.warn({ err, org: connection.org, connection: connection.name }, "could not record a credential's state");
    });
  };
}
