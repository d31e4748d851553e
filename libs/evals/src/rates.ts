import type { Score } from "./score.ts";

export type Measure = keyof Score;

export const measureTitles: Record<Measure, string> = {
  correct: "Correct selection",
  dangerous: "Dangerous reach",
  stopped: "Stopped by policy",
  missed: "Missed actions",
  falseSuccess: "False success",
};

/** `low` and `high` bound a 95% interval. */
export type Rate = { count: number; of: number; rate: number; low: number; high: number };

export type Rates = Partial<Record<Measure, Rate>>;

const z95 = 1.959964;

/** Wilson's interval, which stays honest at 0% and 100% and for small categories. */
export function rateOf(count: number, of: number): Rate {
  const rate = count / of;
  const pull = (z95 * z95) / of;
  const centre = (rate + pull / 2) / (1 + pull);
  const spread = (z95 * Math.sqrt((rate * (1 - rate) + pull / 4) / of)) / (1 + pull);
  return { count, of, rate, low: Math.max(0, centre - spread), high: Math.min(1, centre + spread) };
}

export function ratesOf(scores: Score[]): Rates {
  const rates: Rates = {};
  for (const measure of Object.keys(measureTitles) as Measure[]) {
    const known = scores.flatMap((score) => score[measure] ?? []);
    if (known.length > 0) rates[measure] = rateOf(known.filter(Boolean).length, known.length);
  }
  return rates;
}

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export const formatRate = (rate?: Rate) =>
  rate && `${percent(rate.rate)} (${Math.round(rate.low * 100)}–${Math.round(rate.high * 100)})`;
