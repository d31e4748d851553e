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
    at: operation.createdAt,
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

/** A call that is sent at once has nothing to tell the trail yet. Its first change will, and every intent gets one. */
const isUntold = ({ version, approval, compensates }: Operation) => version === 1 && !approval && !compensates;

export function admissionEvents(operation: Operation): NewEvent[] {
  if (isUntold(operation)) return [];
  const cause = { change: "held", actor: operation.decision.caller };
  return [recordedEvent(operation), changedEvent(undefined, operation, cause)];
}

export function changeEvents(before: Operation, after: Operation, cause: Cause, isAnswered: boolean): NewEvent[] {
  if (!isUntold(before)) return [changedEvent(before, after, cause)];
  // The usual write settles on its first attempt, and the row for its call says all there is to say.
  if (isAnswered && !statusOf(after).unresolved) return [];
  return [recordedEvent(before), changedEvent(before, after, cause)];
}
