import { type ConnectionVersion, serviceActor } from "@onceward/contracts";
import { batched, type Log } from "@onceward/runtime";
import { LRUCache } from "lru-cache";
import type { SendingStore } from "../tables.ts";
import { NeedsAttention } from "./credential.ts";

export type Attention = ReturnType<typeof trackAttention>;

type Change = { connection: ConnectionVersion; detail?: string };

const keyOf = ({ org, name }: ConnectionVersion) => `${org} ${name}`;

/** Marks a connection whose credential is being refused, and clears the mark once it works again. */
export function trackAttention({ outbox }: SendingStore, log: Log) {
  // Spares Postgres a statement for each call. It lapses, because another replica may have seen otherwise.
  const lastSaved = new LRUCache<string, boolean>({ max: 10_000, ttl: 60_000 });

  function save({ connection: { org, name: connection }, detail }: Change): Promise<void> {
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

  const saveInOrder = batched((changes: Change[]) => Promise.all(changes.map(save)), {
    // The ledger needs the pool's other connections.
    maxItems: 2,
    keys: ({ connection }) => [keyOf(connection)],
  });

  async function note(connection: ConnectionVersion, detail?: string): Promise<void> {
    const key = keyOf(connection);
    if (lastSaved.get(key) === !detail) return;
    lastSaved.set(key, !detail);
    await saveInOrder({ connection, detail }).catch((err) => {
      lastSaved.delete(key);
      log.warn({ err, org: connection.org, connection: connection.name }, "could not record a credential's state");
    });
  }

  return {
    /** Takes what a use of the credential showed, which may be nothing. */
    async observe(
      connection: ConnectionVersion,
      { status, error }: { status?: number; error?: unknown },
    ): Promise<void> {
      if (error instanceof NeedsAttention) await note(connection, error.message);
      else if (status === 401) await note(connection, "The server answers HTTP 401 to the credential.");
      else if (status !== undefined && status < 300) await note(connection);
    },
    clear(connection: ConnectionVersion): Promise<void> {
      lastSaved.delete(keyOf(connection));
      return note(connection);
    },
  };
}
