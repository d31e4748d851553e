import type { Answer } from "@onceward/contracts";
import { callScope } from "@onceward/expressions";
import { buildRequest } from "@onceward/requests";
import { askRemote, definitionOf, toolLimits } from "../calls/ask-remote.ts";
import type { Allowed } from "../calls/decide.ts";
import { type IncomingCall, ownerOf } from "../calls/incoming.ts";
import { invalidRequest, notSentRefusal, refused } from "../calls/refusals.ts";
import type { Invoker } from "../invoker.ts";
import { cursorsFor, invalidCursor } from "./cursors.ts";
import { judgeRead } from "./judge-read.ts";
import { bindsFor, firstPage } from "./paging.ts";

/** Every page is a call of its own: decided, limited and fetched afresh, so that a cursor grants nothing. */
export async function runRead(invoker: Invoker, call: IncomingCall, allowed: Allowed): Promise<Answer> {
  const { version, args, remoteArgs, lookups, lookedUpAt, cursor } = allowed;
  const { mapping } = version;
  const cursors = cursorsFor(invoker, call, allowed);
  const from = cursor === undefined ? { page: firstPage(mapping.output), position: [] } : await cursors.redeem(cursor);
  if (from === "unknown") return refused(invalidCursor);
  if (from === "unavailable") return refused(notSentRefusal({ reason: "limits_unavailable" }));

  const scope = { ...callScope(call.context, args, lookups), page: from.page };
  const built = buildRequest({
    call: mapping,
    definition: definitionOf(version, mapping),
    scope,
    modelArguments: remoteArgs,
    bind: bindsFor(mapping, from.page),
  });
  if (!built.ok) return refused(invalidRequest);
  const sent = await askRemote(invoker, allowed, {
    call: mapping,
    request: built.request,
    scope,
    purpose: "call",
    // The first lookup has counted the call already.
    tool: lookedUpAt === undefined ? toolLimits(version, ownerOf(call.context)) : undefined,
    subject: call.context.subject?.id,
  });
  if (sent.kind === "not_sent") return refused(notSentRefusal(sent));

  const answeredAt = new Date().toISOString();
  const { answer, more, lacking } = judgeRead(sent, { output: mapping.output, scope, from, answeredAt });
  if (lacking)
    invoker.log.warn({ org: call.org, tool: call.tool, field: lacking }, "an answer lacked a required field");
  return more ? { ...answer, cursor: await cursors.issue(more) } : answer;
}
