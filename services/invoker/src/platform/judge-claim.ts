import type { CallState, WriteState } from "@onceward/contracts";

/** Outcomes that promise the user a result. The others only say that there is none yet. */
export const finalOutcomes: WriteState[] = ["confirmed_success", "confirmed_failure", "not_attempted"];

/**
 * A final outcome needs a receipt that says so now. One that is not final may also repeat what the agent was told,
 * since the operation can settle while the reply to the user is still being written.
 */
export function isSupported(outcome: WriteState, state: WriteState, told: CallState[]): boolean {
  return outcome === state || (!finalOutcomes.includes(outcome) && told.includes(outcome));
}
