import { durationMs, type Refusal } from "@onceward/contracts";
import { connectionOf, toolLimits } from "../calls/ask-remote.ts";
import type { Allowed, Refused } from "../calls/decide.ts";
import { type IncomingCall, ownerOf } from "../calls/incoming.ts";
import { invalidRequest, notSentRefusal } from "../calls/refusals.ts";
import type { Invoker } from "../invoker.ts";
import type { Candidate, Intent } from "../ledger/admit-write.ts";
import { beginAttempt } from "../operation/changes.ts";
import { iso, type Operation } from "../operation/operation.ts";
import type { Permit } from "../sending/sender.ts";
import { capsOf, draftOperation } from "./draft.ts";

type Prepared = { otherwise: Candidate["otherwise"]; permit?: Permit };

/**
 * Readies a decided call for the ledger. The permit is taken first, so that a call that a limit turns away makes no
 * operation and uses up no confirmation.
 */
export async function prepareCandidate(
  invoker: Invoker,
  call: IncomingCall,
  decided: Allowed | Refused,
): Promise<{ candidate: Candidate; permit?: Permit }> {
  const { org, tool, context, idempotencyKey } = call;
  const { otherwise, permit } =
    decided.verdict === "allowed" ? await prepareIntent(invoker, call, decided) : refuse(decided.refusal);
  const write = decided.version?.mapping.write;
  const action = write &&
    decided.action && {
      fingerprints: [decided.action.fingerprint, ...decided.action.earlierFingerprints],
      remoteArgs: decided.remoteArgs,
      windowMs: durationMs(write.window),
      setsState: write.effect === "sets_state",
    };
  return {
    candidate: { org, tool, owner: ownerOf(context), idempotencyKey, repeatOf: context.repeatOf, action, otherwise },
    permit,
  };
}

const refuse = (refusal: Refusal): Prepared => ({ otherwise: { refusal } });

async function prepareIntent(invoker: Invoker, call: IncomingCall, allowed: Allowed): Promise<Prepared> {
  const { version, claims, lookedUpAt } = allowed;
  const draft = draftOperation(call, allowed);
  const connection = draft.ok && (await connectionOf(invoker, allowed, draft.plan.call));
  if (!draft.ok || !connection) return refuse(invalidRequest);

  const { operation, plan, key, request } = draft;
  const caps = capsOf(operation, allowed);
  // The first lookup has counted the call already.
  const tool = lookedUpAt === undefined ? toolLimits(version, operation.owner) : undefined;
  const permit = await invoker.sender.reserve({
    connection,
    purpose: "call",
    timeoutMs: durationMs(version.mapping.timeout),
    tool,
  });
  if (permit.kind === "not_sent") return refuse(notSentRefusal(permit));

  const create = (now: number): Operation => {
    const dated = { ...operation, createdAt: iso(now), changedAt: iso(now) };
    const holdMs = claims?.approvalExpiresInMs;
    if (holdMs !== undefined) return { ...dated, approval: { state: "awaiting", expiresAt: iso(now + holdMs) } };
    return beginAttempt(dated, plan.name, now, { key, endpoint: connection.config.url, request });
  };
  const intent: Intent = {
    resource: operation.resource,
    confirmationId: claims?.confirmationId,
    caps,
    lookedUpAt,
    create,
  };
  return { otherwise: { intent }, permit };
}
