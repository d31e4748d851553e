import type { StepState } from "@onceward/contracts";

export const signals = [
  /** An attempt begins. */
  "send",
  /** No byte has ever left under the step's key. */
  "not_sent",
  /** An attempt ended and proved nothing. */
  "lost",
  "applied",
  /** The reply says that it worked, and the tier asks for a read-back too. */
  "claimed",
  "pending",
  "failed",
  /** Some items of one reply succeeded, and others did not. */
  "mixed",
  /** A read-back found no trace, at a time when the request can no longer be travelling. */
  "gone",
  "ruled_applied",
  "ruled_not_applied",
] as const;
export type Signal = (typeof signals)[number];

const byPerson = { ruled_applied: "succeeded", ruled_not_applied: "not_applied" } as const;
const arrived = { applied: "succeeded", claimed: "verifying", pending: "pending", mixed: "mixed" } as const;
const tookEffectAfterAll = { applied: "contradicted", claimed: "contradicted", mixed: "contradicted" } as const;

/** Every move that a step can make. Any other signal is kept as evidence and moves nothing. */
const moves: Record<StepState, Partial<Record<Signal, StepState>>> = {
  waiting: { send: "sending", not_sent: "not_sent" },
  not_sent: { send: "sending", ...tookEffectAfterAll },
  sending: { ...arrived, not_sent: "not_sent", failed: "failed", lost: "unknown" },
  // A refusal says nothing about the first send, and the second may yet take effect.
  resending: { ...arrived, lost: "unknown" },
  unknown: { ...arrived, ...byPerson, send: "resending", not_sent: "not_sent", failed: "failed", gone: "not_applied" },
  // The provider has said that it holds the request, so finding no trace of it proves nothing.
  pending: { ...arrived, ...byPerson, failed: "failed" },
  verifying: { ...byPerson, applied: "succeeded", failed: "contradicted", gone: "contradicted" },
  succeeded: { failed: "contradicted", mixed: "contradicted", gone: "contradicted" },
  // The event that reports a failure can overtake the reply that accepted the request.
  failed: { send: "sending", ...tookEffectAfterAll },
  not_applied: { send: "sending", ...tookEffectAfterAll, pending: "contradicted" },
  mixed: byPerson,
  contradicted: byPerson,
};

export function move(state: StepState, signal: Signal): StepState | undefined {
  return moves[state][signal];
}
