import type { Json, JsonObject, OutputOf } from "@onceward/contracts";
import { callScope } from "@onceward/expressions";
import { buildRequest } from "@onceward/requests";
import type { Invoker } from "../invoker.ts";
import { draftOperation } from "../writes/draft.ts";
import { definitionOf } from "./ask-remote.ts";
import { type Allowed, decide } from "./decide.ts";
import type { IncomingCall } from "./incoming.ts";
import { invalidRequest, refused } from "./refusals.ts";

type Explanation = OutputOf<"dryRunCall">;

/** Decides a call and builds its request. The ledger is not consulted, and nothing but lookups is sent. */
export async function dryRunCall(invoker: Invoker, call: IncomingCall): Promise<Explanation> {
  const decided = await decide(invoker, call, { counted: false });
  const { mappingVersionId, lookups } = decided;
  const outcome =
    decided.verdict === "allowed"
      ? explainAllowed(call, decided)
      : // A dry run must not hand out a confirmation that a real call would accept.
        {
          verdict: "refused" as const,
          checks: decided.checks ?? [],
          refusal: refused({ ...decided.refusal, confirmation: undefined }),
        };

  await invoker.store.outbox.record({
    org: call.org,
    type: "call.dry_run",
    actor: call.actor,
    tool: call.tool,
    mappingVersionId,
    subject: call.context.subject?.id,
    details: { verdict: outcome.verdict, reason: outcome.refusal?.reason } as JsonObject,
    personal: { arguments: call.arguments },
  });
  // A repeat of a write that sets a state is sent again, so it is not one action with the first.
  const repeats = decided.version?.mapping.write?.effect === "sets_state";
  return { ...outcome, mappingVersionId, lookups, fingerprint: repeats ? undefined : decided.action?.fingerprint };
}

function explainAllowed(call: IncomingCall, allowed: Allowed): Explanation {
  const { version, checks, claims, args, remoteArgs, lookups } = allowed;
  const { mapping } = version;
  const built = mapping.write
    ? draftOperation(call, allowed)
    : buildRequest({
        call: mapping,
        definition: definitionOf(version, mapping),
        scope: callScope(call.context, args, lookups),
        modelArguments: remoteArgs,
        bind: mapping.bind,
      });
  if (!built.ok) return { verdict: "refused", checks: [...checks, built.detail], refusal: refused(invalidRequest) };
  const verdict = claims?.approvalExpiresInMs === undefined ? "allowed" : "needs_approval";
  return { verdict, checks, request: built.request as Json };
}
