import type { Actor, JsonObject, NewEvent } from "@onceward/contracts";
import type { Operation } from "../operation/operation.ts";
import { statusOf } from "../operation/status.ts";
import { summaryOf } from "../operation/summary.ts";

/** What changed an operation, for the trail. */
export type Cause = { change: string; actor: Actor; note?: string };

function about({ id, org, tool, connection, decision, context }: Operation) {
  const { mappingVersionId } = decision;
  return { org, tool, connection, operationId: id, mappingVersionId, subject: context.subject?.id };
}

export function recordedEvent(operation: Operation): NewEvent {
  return {
    ...about(operation),
    type: "operation.recorded",
    actor: operation.decision.caller,
    details: { tier: operation.tier, state: statusOf(operation).state },
    personal: { arguments: operation.arguments, conversationId: operation.context.conversationId } as JsonObject,
  };
}

export function changedEvent(
  before: Operation | undefined,
  after: Operation,
  { change, actor, note }: Cause,
): NewEvent {
  const { subject: _, conversationId, ...summary } = summaryOf(after);
  return {
    ...about(after),
    type: "operation.changed",
    actor,
    details: { change, from: before && statusOf(before).state, summary } as JsonObject,
    personal: { note, conversationId } as JsonObject,
  };
}
