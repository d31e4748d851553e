const minuteMs = 60_000;

/** One listing suspends its tools together, and one outage ages its cases together. */
const gatherMs = 2000;

/**
 * How long a new alert waits and gathers causes. The first of a day goes at once. Each later one of its kind on its
 * connection keeps twice the distance, so that something which flaps does not flood the channel.
 */
export function holdMs(earlierToday: number, sinceLastMs: number): number {
  const quietMs = earlierToday === 0 ? 0 : Math.min(5 * minuteMs * 2 ** (earlierToday - 1), 240 * minuteMs);
  return Math.max(gatherMs, quietMs - sinceLastMs);
}

const retryDelaysMs = [2000, 10_000, minuteMs, 5 * minuteMs, 15 * minuteMs, 60 * minuteMs, 240 * minuteMs];

/** Undefined when it is time to give up. */
export const retryDelayMs = (attempts: number): number | undefined => retryDelaysMs[attempts - 1];
