import { z } from "zod";

const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const pattern = /^(\d{1,6}(?:\.\d{1,3})?) ?(ms|s|m|h|d)$/;
const advice = "Write a number and a unit, such as 500ms, 10s, 5m, 24h or 7d";

/** Durations stay as written, so that configuration is exported the way it was applied. */
export const duration = z.string({ error: advice }).regex(pattern, { error: advice, abort: true });

export function durationMs(written: string): number {
  const [, amount, unit] = pattern.exec(written) ?? [];
  if (!amount) throw new RangeError(`Not a duration: ${written}`);
  return Math.round(Number(amount) * unitMs[unit as keyof typeof unitMs]);
}
