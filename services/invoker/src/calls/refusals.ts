import type { Answer, Refusal } from "@onceward/contracts";

export const refused = (refusal: Refusal): Answer => ({ state: "not_attempted", ...refusal });

const busy = new Set(["rate_limited", "too_many_at_once"]);
/** Waiting will not mend these. */
const broken = new Set(["address_refused", "tls_failed", "credential_unavailable", "invalid_request"]);

/** What to tell the agent when a request that was allowed could not leave. */
export function notSentRefusal({ reason, retryAfterMs }: { reason: string; retryAfterMs?: number }): Refusal {
  if (broken.has(reason))
    return { reason, next: "hand_off", say: "This could not be sent, so nothing was done; a person needs to help." };
  const when = retryAfterMs === undefined ? "shortly" : `in ${Math.max(1, Math.ceil(retryAfterMs / 1000))} s`;
  const cause = busy.has(reason) ? "There have been too many requests" : "The system cannot be reached right now";
  return { reason, retryAfterMs, next: "retry_later", say: `${cause}, so nothing was done; try again ${when}.` };
}

export const lookupUnavailable: Refusal = {
  reason: "lookup_unavailable",
  next: "retry_later",
  say: "The details could not be checked right now, so nothing was done; try again shortly.",
};

export const invalidRequest = notSentRefusal({ reason: "invalid_request" });
