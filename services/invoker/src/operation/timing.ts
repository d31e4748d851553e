import { attemptsUnderKey, type Step, type StepTerms } from "./operation.ts";

// A slow but healthy sender needs time to save its answer.
const settleMarginMs = 2000;

/** How long after the intent its first byte may leave: time for the commit, a token and a handshake. */
export const sendWindowMs = ({ timeoutMs }: StepTerms) => Math.min(Math.max(timeoutMs, 3000), 5000);

/** When the sender of the latest attempt stops waiting for its reply, at the very latest. */
function replyDueAt(step: Step): number {
  const attempt = step.attempts.at(-1);
  if (!attempt) throw new Error(`Step ${step.key} has no attempt`);
  return Date.parse(attempt.sendBy) + step.terms.timeoutMs;
}

export const isBeingSent = (step: Step) => step.attempts.at(-1)?.outcome === "sending";

export const leaseExpiresAt = (step: Step) => replyDueAt(step) + settleMarginMs;

/** Absence proves nothing while the write may still be travelling. */
export function isAbsenceFinal(step: Step, readBackStartedAt: number): boolean {
  const { absentIsFinalAfterMs } = step.terms;
  return absentIsFinalAfterMs !== undefined && readBackStartedAt > replyDueAt(step) + absentIsFinalAfterMs;
}

/** Whether a request sent now is sure to arrive while the provider still remembers the first one's key. */
export function isKeyStillHonoured(step: Step, now: number): boolean {
  const { providerDedupesMs, timeoutMs } = step.terms;
  const [first] = attemptsUnderKey(step);
  if (providerDedupesMs === undefined || !first) return false;
  return now + sendWindowMs(step.terms) + timeoutMs < Date.parse(first.startedAt) + providerDedupesMs;
}
