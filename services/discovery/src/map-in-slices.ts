import { setImmediate as nextTurn } from "node:timers/promises";

const sliceMs = 10;

/** Thousands of tools take seconds to read, and under `onceward up` this process is also answering calls. */
export async function mapInSlices<Item, Result>(items: Item[], convert: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  let sliceEndsAt = performance.now() + sliceMs;
  for (const item of items) {
    results.push(convert(item));
    if (performance.now() < sliceEndsAt) continue;
    await nextTurn();
    sliceEndsAt = performance.now() + sliceMs;
  }
  return results;
}
