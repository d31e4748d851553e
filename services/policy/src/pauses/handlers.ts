import { type Pause, Problem } from "@onceward/contracts";
import type { Handlers } from "@onceward/runtime";
import { requireConnection } from "../connections/handlers.ts";
import { requireTool } from "../mappings/handlers.ts";
import { raiseRevision } from "../organisations/revision.ts";
import type { Policy } from "../policy.ts";

type Target = { org: string; tool?: string; connection?: string };

function placeOf({ org, tool, connection }: Target): Pick<Pause, "scope" | "name"> {
  if (tool && connection) throw Problem.invalid([{ path: ["tool"], message: "Name a tool or a connection, not both" }]);
  if (tool) return { scope: "tool", name: tool };
  return connection ? { scope: "connection", name: connection } : { scope: "organisation", name: org };
}

/** Pauses are no part of the configuration, so applying a file never lifts one. */
export function pauseHandlers({ store: { outbox }, snapshots }: Policy): Handlers {
  const listPauses = async ({ org }: Target) => ({ items: (await snapshots.of(org)).pauses });
  return {
    listPauses,

    async pauseWrites({ reason, ...target }, { actor }) {
      const { org, tool, connection } = target;
      const place = placeOf(target);
      const snapshot = await snapshots.of(org);
      if (connection) requireConnection(snapshot, connection);
      if (tool && !requireTool(snapshot, tool).version.mapping.write) {
        throw Problem.invalid([{ path: ["tool"], message: `${tool} is a read, and only writes can be paused` }]);
      }
      await outbox.transaction(async (trx, emit) => {
        await raiseRevision(trx, org);
        const why = { reason, paused_by: JSON.stringify(actor) };
        await trx
          .insertInto("pauses")
          .values({ org, ...place, ...why })
          .onConflict((conflict) => conflict.columns(["org", "scope", "name"]).doUpdateSet(why))
          .execute();
        emit({ ...target, type: "writes.paused", actor, details: { scope: place.scope, reason } });
      });
      return listPauses(target);
    },

    async resumeWrites(target, { actor }) {
      const { org } = target;
      const place = placeOf(target);
      await outbox.transaction(async (trx, emit) => {
        await raiseRevision(trx, org);
        const { numDeletedRows } = await trx
          .deleteFrom("pauses")
          .where((where) => where.and({ org, ...place }))
          .executeTakeFirst();
        if (!numDeletedRows) throw new Problem(404, "not_found", `The ${place.scope} ${place.name} has no pause.`);
        emit({ ...target, type: "writes.resumed", actor, details: { scope: place.scope } });
      });
      return listPauses(target);
    },
  };
}
