import type { Answer, Call, CallContext, JsonObject, MappingVersion, NewEvent } from "@onceward/contracts";
import type { RequestInfo } from "@onceward/runtime";

/** A call from an agent platform, by whichever door it came. */
export type IncomingCall = Call & RequestInfo & { org: string };

/** Whom a call's limits and writes belong to. Someone not identified yet is known by their conversation. */
export function ownerOf({ subject, conversationId }: CallContext): string | undefined {
  return subject?.id ?? (conversationId && `conversation:${conversationId}`);
}

/** The call's row in the trail. `startedAt` is a `performance.now()`. */
export function answeredEvent(
  call: IncomingCall,
  startedAt: number,
  answer: Answer,
  version?: MappingVersion,
): NewEvent {
  const { state, reason, duplicate, complete, data, operationId } = answer;
  const durationMs = Math.round(performance.now() - startedAt);
  const bytes = data === undefined ? undefined : Buffer.byteLength(JSON.stringify(data));
  return {
    org: call.org,
    type: "call.answered",
    actor: call.actor,
    tool: call.tool,
    connection: version?.mapping.connection,
    mappingVersionId: version?.id,
    operationId,
    subject: call.context.subject?.id,
    details: { state, reason, tier: version?.mapping.tier, duplicate, durationMs, bytes, complete } as JsonObject,
    personal: { arguments: call.arguments, conversationId: call.context.conversationId } as JsonObject,
  };
}
