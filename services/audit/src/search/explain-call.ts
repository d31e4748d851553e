import { type OutputOf, Problem, type Tier, type TrailRow } from "@onceward/contracts";
import { sql } from "kysely";
import { toTrailRow } from "../chain/row.ts";
import { selectRows, type TrailQuery, trailOf } from "../chain/select-rows.ts";
import type { Db } from "../tables.ts";

type Explanation = OutputOf<"explainCall">;

const callTypes = ["operation.recorded", "call.answered"];
const maxDecisions = 100;

const earliest = async (query: TrailQuery, limit = 1) =>
  (await selectRows(query.orderBy("at").orderBy("seq").limit(limit))).map(toTrailRow);

/** Answers from the trail alone, so every part of the answer is covered by the chain. */
export async function explainCall(db: Db, org: string, id: string): Promise<Explanation> {
  const trail = trailOf(db, org);
  const [named] = await earliest(trail.where("id", "=", id));
  const [call] =
    named && callTypes.includes(named.type)
      ? [named]
      : await earliest(trail.where("operation_id", "=", named?.operationId ?? id).where("type", "in", callTypes));
  if (!call) throw new Problem(404, "not_found", "The trail holds no call or operation with this id.");

  const { mappingVersionId, operationId, actor } = call;
  const [confirmed] = mappingVersionId
    ? await earliest(trail.where("type", "=", "mapping.confirmed").where("mapping_version_id", "=", mappingVersionId))
    : [];
  const [keyCreated] = await earliest(
    trail.where("type", "=", "key.created").where(sql<boolean>`strpos(details, ${`"keyId":"${actor.id}"`}) > 0`),
  );
  const decisions = operationId
    ? await earliest(
        trail
          .where("operation_id", "=", operationId)
          .where("type", "not in", callTypes)
          .where("actor_kind", "in", ["person", "key"])
          .where("actor_id", "!=", actor.id),
        maxDecisions,
      )
    : [];

  const mapping = confirmed && describeMapping(confirmed);
  return { summary: summarise(call, mapping), call, mapping, keyCreated, decisions };
}

function describeMapping({ mappingVersionId, details, actor, at, seq }: TrailRow): Explanation["mapping"] {
  const { version, tier, proposedTier } = details as { version: number; tier: Tier; proposedTier?: Tier | null };
  const versionId = mappingVersionId as string;
  return {
    versionId,
    version,
    tier,
    proposedTier: proposedTier ?? undefined,
    confirmedBy: actor,
    confirmedAt: at,
    seq,
  };
}

function summarise({ actor, tool, details }: TrailRow, mapping: Explanation["mapping"]): string {
  const refusal = details.state === "not_attempted" ? ` The call was not attempted: ${details.reason}.` : "";
  if (!mapping) return `${actor.name} called ${tool ?? "a tool"}, and the trail shows no mapping for it.${refusal}`;
  const { version, tier, proposedTier, confirmedBy, confirmedAt } = mapping;
  const proposal = proposedTier && proposedTier !== tier ? ` (${proposedTier} was proposed)` : "";
  return (
    `${actor.name} called ${tool} under version ${version} of its mapping, ` +
    `which ${confirmedBy.name} confirmed at tier ${tier}${proposal} on ${confirmedAt}.${refusal}`
  );
}
