import type { CallContext, JsonObject } from "@onceward/contracts";
import type { Scope } from "./evaluate.ts";

/** What expressions can see of any call. */
export function callScope(context: CallContext, args: JsonObject, lookups: JsonObject = {}, now = Date.now()): Scope {
  return {
    args,
    lookups,
    subject: context.subject as JsonObject | undefined,
    conversation: context.conversationId === undefined ? {} : { id: context.conversationId },
    now: new Date(now).toISOString(),
  };
}
