import type { CallStatistics, JsonObject } from "@onceward/contracts";

/** Named counters, such as `state:ok` or `ms:17`. Two periods combine by adding them, percentiles included. */
export type Counts = Record<string, number>;

/** Each histogram step is 19% wider than the last, so its middle is within 10% of whatever fell into it. */
const stepsPerDoubling = 4;
const stepOf = (value: number) => Math.round(Math.log2(Math.max(value, 1)) * stepsPerDoubling);
const middleOf = (step: number) => Number((2 ** (step / stepsPerDoubling)).toPrecision(3));

const code = (value: unknown) => (typeof value === "string" && /^\w{1,64}$/.test(value) ? value : "other");

/** Counts the details of one `call.answered`. */
export function addCall(counts: Counts, { state, reason, duplicate, complete, durationMs, bytes }: JsonObject): void {
  const add = (name: string) => {
    counts[name] = (counts[name] ?? 0) + 1;
  };
  add(`state:${code(state)}`);
  if (duplicate === true) add("duplicates");
  if (complete === false) add("trimmed");
  if (state === "not_attempted") add(`refusal:${code(reason)}`);
  else if (typeof durationMs === "number") add(`ms:${stepOf(durationMs)}`);
  if (typeof bytes === "number" && bytes > 0) add(`bytes:${stepOf(bytes)}`);
}

export function summarise(counts: Counts): CallStatistics {
  const under = (prefix: string) =>
    Object.entries(counts)
      .filter(([name]) => name.startsWith(prefix))
      .map(([name, count]): [string, number] => [name.slice(prefix.length), count]);
  return {
    calls: total(under("state:")),
    outcomes: Object.fromEntries(under("state:")),
    refusals: Object.fromEntries(under("refusal:")),
    trimmed: counts.trimmed ?? 0,
    duplicates: counts.duplicates ?? 0,
    durationMs: spread(under("ms:")),
    bytes: spread(under("bytes:")),
  };
}

const total = (counters: [string, number][]) => counters.reduce((sum, [, count]) => sum + count, 0);

function spread(histogram: [step: string, count: number][]): CallStatistics["durationMs"] {
  if (histogram.length === 0) return undefined;
  const steps = histogram.toSorted(([one], [other]) => Number(one) - Number(other));
  const percentile = (percent: number) => {
    let left = Math.ceil((total(steps) * percent) / 100);
    const reached = steps.find(([, count]) => {
      left -= count;
      return left <= 0;
    });
    return middleOf(Number(reached?.[0]));
  };
  return { p50: percentile(50), p95: percentile(95), p99: percentile(99) };
}
