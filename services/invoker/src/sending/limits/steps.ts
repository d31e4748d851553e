export type Bucket = { key: string; limit: number; ms: number };

/** Takes a place in every bucket, or in none. */
export type Take = { id: string; buckets: Bucket[]; breakers: string[]; pause: string };
export type Taken = ["taken"] | ["broken" | "paused", waitMs: number] | ["full", waitMs: number, bucket: number];

export type Give = {
  id: string;
  keys: string[];
  verdicts: { key: string; healthy: boolean; breakAfter: number }[];
  /** The set that lists the connection's open breakers. Needed with any verdict. */
  openBreakers?: string;
  pause?: { key: string; ms: number };
};
export type BreakerChange = "opened" | "closed" | "same";

const isTake = (step: Take | Give) => "buckets" in step;

/** Lists each distinct item once. Its place counts from one, as Lua does. */
function table<Item>(nameOf: (item: Item) => string) {
  const items: Item[] = [];
  const places = new Map<string, number>();
  return {
    items,
    placeOf(item: Item): number {
      const name = nameOf(item);
      if (!places.has(name)) places.set(name, items.push(item));
      return places.get(name) as number;
    },
  };
}

/** The steps of a batch are much alike, and reading them is most of Redis's work. So what they share is sent once. */
export function packSteps(steps: (Take | Give)[]) {
  const buckets = table<Bucket>(({ key, limit, ms }) => `${limit} ${ms} ${key}`);
  const gates = table<Pick<Take, "breakers" | "pause">>(({ breakers, pause }) => `${pause} ${breakers}`);
  const reports = table<Omit<Give, "id" | "keys">>(JSON.stringify);
  const freed: Record<string, string[]> = {};
  const reported: number[] = [];
  const takes: [id: string, gate: number, buckets: number[]][] = [];

  for (const step of steps) {
    if (isTake(step)) {
      const { id, breakers, pause } = step;
      takes.push([id, gates.placeOf({ breakers, pause }), step.buckets.map(buckets.placeOf)]);
    } else {
      const { id, keys, verdicts, openBreakers, pause } = step;
      for (const key of keys) {
        freed[key] ??= [];
        freed[key].push(id);
      }
      reported.push(reports.placeOf({ verdicts, openBreakers, pause }));
    }
  }

  return {
    text: JSON.stringify({
      buckets: buckets.items,
      gates: gates.items,
      reports: reports.items,
      freed,
      reported,
      takes,
    }),

    /** One result for each step. Lua writes an empty list as an object. */
    unpack(reply: string): unknown[] {
      const results = JSON.parse(reply);
      let [taken, given] = [0, 0];
      return steps.map((step) => (isTake(step) ? results.taken[taken++] : Object.values(results.reported[given++])));
    },
  };
}
