/**
 * One replica's checks on one connection. The invoker enforces the connection's limits; a lane finds them by
 * widening steadily, and narrowing to what was let through whenever a check is held back.
 */
export type Lane = { org: string; connection: string; running: number; width: number; widenFromMs: number };

const firstWidth = 8;
const maxWidth = 64;
const widenEveryMs = 50;
/** Shared equally, so that many hanging servers cannot crowd out the rest or fill the invoker. */
const maxRunning = 512;
/** A limit may be raised, or a breaker close, long before the time that the invoker named. */
const maxHoldMs = 1000;

export function newLane(org: string, connection: string, nowMs: number): Lane {
  return { org, connection, running: 0, width: firstWidth, widenFromMs: nowMs };
}

/** How many more checks may start now. */
export function roomIn({ running, width, widenFromMs }: Lane, lanes: number, nowMs: number): number {
  const widening = Math.max(0, Math.ceil((nowMs - widenFromMs) / widenEveryMs));
  const share = Math.ceil(maxRunning / lanes);
  return Math.max(0, Math.min(width + widening, maxWidth, share) - running);
}

/** Call it once the check that was held back no longer counts as running. */
export function holdBack(lane: Lane, retryAfterMs: number, nowMs: number): void {
  lane.width = lane.running;
  lane.widenFromMs = nowMs + Math.min(retryAfterMs, maxHoldMs);
}
