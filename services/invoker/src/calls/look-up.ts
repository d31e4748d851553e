import type { CallContext, JsonObject, Refusal, SendResult } from "@onceward/contracts";
import { callScope } from "@onceward/expressions";
import { pickFields } from "@onceward/shaping";
import type { Invoker } from "../invoker.ts";
import { askRemote, type Route, toolLimits } from "./ask-remote.ts";
import { ownerOf } from "./incoming.ts";
import { lookupUnavailable, notSentRefusal } from "./refusals.ts";

export type LookedUp = { lookups: JsonObject } | { refusal: Refusal };

/**
 * Fetches a mapping's live facts, in order, so that each lookup can use those before it. With `counted`, the first
 * takes the call's share of the tool's limits: otherwise a looping agent could use up the connection's with lookups.
 */
export async function lookUp(
  invoker: Invoker,
  route: Route,
  { context, args, counted }: { context: CallContext; args: JsonObject; counted: boolean },
): Promise<LookedUp> {
  const lookups: JsonObject = {};
  let tool = counted ? toolLimits(route.version, ownerOf(context)) : undefined;
  for (const [name, call] of Object.entries(route.version.mapping.lookups ?? {})) {
    const scope = callScope(context, args, lookups);
    const sent = await askRemote(invoker, route, {
      call,
      scope,
      purpose: "lookup",
      tool,
      subject: context.subject?.id,
    });
    tool = undefined;
    if (sent.kind === "answered" && sent.reply.kind === "result")
      lookups[name] = pickFields(sent.reply.result, call.fields);
    // The provider has no such record. With nothing known `owns` fails, just as it does for someone else's record.
    else if (saysNo(sent)) lookups[name] = null;
    else return { refusal: sent.kind === "not_sent" ? notSentRefusal(sent) : lookupUnavailable };
  }
  return { lookups };
}

function saysNo(sent: SendResult): boolean {
  return (
    sent.kind === "answered" && sent.reply.kind === "error" && [200, 400, 404, 410, 422].includes(sent.reply.status)
  );
}
