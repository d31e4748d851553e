import type { OperationSummary } from "@onceward/contracts";

const minDelayMs = 1000;
const maxDelayMs = 600_000;

/** `random` is from 0 to 1. The spread keeps the cases of one outage from coming due together for ever. */
const jittered = (delayMs: number, random: number) => delayMs * (0.75 + random / 2);

export function notBeforeDue(atMs: number, checkDueAt: string | undefined): Date {
  return new Date(Math.max(atMs, checkDueAt ? Date.parse(checkDueAt) : 0));
}

/** About a second after a change: a provider that has just lost an answer may still be committing it. */
export function firstCheckAt(summary: Pick<OperationSummary, "changedAt" | "checkDueAt">, random: number): Date {
  return notBeforeDue(Date.parse(summary.changedAt) + jittered(minDelayMs, random), summary.checkDueAt);
}

/**
 * A third of the time spent in the present state. That is exponential backoff without a counter, so a case that
 * waited behind thousands of others does not start on a run of quick checks while they still wait.
 */
export function backoffMs(inStateMs: number, random: number): number {
  return jittered(Math.min(maxDelayMs, Math.max(minDelayMs, inStateMs / 3)), random);
}
