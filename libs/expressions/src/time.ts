import { fail } from "./failure.ts";

export class Duration {
  readonly ms: number;

  constructor(ms: number) {
    this.ms = Number.isSafeInteger(ms) ? ms : fail("A duration is too long, or finer than a millisecond");
  }
}

// A time of day without a zone is left out on purpose: it would mean a different moment on each server.
const timestamp = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d))?$/i;
const duration = /^(?:\d{1,15}(?:\.\d{1,3})?(?:ms|s|m|h|d)){1,5}$/;
const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const isTimestamp = (text: string) => timestamp.test(text);

export function parseTimestamp(text: string): Date {
  const [, day = ""] = timestamp.exec(text) ?? fail("The text is not a date, or a time with its zone");
  // Date would turn 30 February into a day in March.
  if (!timestampAt(Date.parse(day)).toISOString().startsWith(day)) fail("There is no such date");
  return timestampAt(Date.parse(text));
}

export function timestampAt(epochMs: number): Date {
  const date = new Date(epochMs);
  const year = date.getUTCFullYear();
  return year >= 1 && year <= 9999 ? date : fail("There is no such date");
}

export function parseDuration(text: string): Duration {
  if (!duration.test(text)) fail("Write a duration such as 90s, 1h30m or 30d");
  let ms = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) {
    ms += Math.round(Number(amount) * unitMs[unit as keyof typeof unitMs]);
  }
  return new Duration(ms);
}
