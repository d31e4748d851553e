import type { Answer } from "@onceward/contracts";
import { shapeOutput } from "@onceward/shaping";
import { askRemote, toolLimits } from "../calls/ask-remote.ts";
import type { Allowed } from "../calls/decide.ts";
import { callScope, type IncomingCall, ownerOf } from "../calls/incoming.ts";
import { notSentRefusal, refused } from "../calls/refusals.ts";
import type { Invoker } from "../invoker.ts";

export async function runRead(invoker: Invoker, { context }: IncomingCall, allowed: Allowed): Promise<Answer> {
  const { version, args, remoteArgs, lookups, lookedUpAt } = allowed;
  const scope = callScope(context, args, lookups);
  const sent = await askRemote(invoker, allowed, {
    call: version.mapping,
    scope,
    modelArguments: remoteArgs,
    purpose: "call",
    // The first lookup has counted the call already.
    tool: lookedUpAt === undefined ? toolLimits(version, ownerOf(context)) : undefined,
    subject: context.subject?.id,
  });
  if (sent.kind === "not_sent") return refused(notSentRefusal(sent));
  if (sent.kind === "ambiguous" || sent.reply.kind !== "result") {
    const reason = sent.kind === "ambiguous" ? sent.cause : "provider_error";
    return { state: "unavailable", reason, next: "retry_later", say: "That information is not available right now." };
  }

  const shaped = shapeOutput(version.mapping.output, { ...scope, result: sent.reply.result });
  if (shaped.state === "invalid_response") {
    return { ...shaped, next: "hand_off", say: "The system's answer could not be relied on." };
  }
  return { ...shaped, asOf: new Date().toISOString(), next: "report", say: "This is what the system shows." };
}
