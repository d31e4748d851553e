import type { JsonObject, Proposal } from "@onceward/contracts";

/** What proves a write is left for the administrator, so the draft cannot be saved as it is. */
export function proposedWrite({ identity = [], resource, idempotencyKey, readBack }: Partial<Proposal>): JsonObject {
  return JSON.parse(JSON.stringify({ identity, resource, idempotencyKey, readBack }));
}

export function firstDraft(connection: string, remote: string, proposal: Proposal): JsonObject {
  const { tier, bind, fields } = proposal;
  return {
    connection,
    remote,
    tier,
    ...(Object.keys(bind).length > 0 && { bind }),
    output: { fields },
    ...(tier !== "read" && { write: proposedWrite(proposal) }),
  };
}
