import type { Budget } from "./budget.ts";
import { Failure } from "./failure.ts";
import { asBool, type Value } from "./value.ts";

type Body = (item: Value) => Value;

/** `takes` lists the allowed numbers of bodies after the variable: `list.map(x, test, value)` has two. */
type Macro = { takes: number[]; run(items: Value[], budget: Budget, first: Body, second?: Body): Value };

export const macros = new Map<string, Macro>([
  ["exists", { takes: [1], run: (items, budget, test) => seek(true, items, test, budget) }],
  ["all", { takes: [1], run: (items, budget, test) => seek(false, items, test, budget) }],
  ["exists_one", { takes: [1], run: (items, _, test) => keep(items, test).length === 1 }],
  ["filter", { takes: [1], run: (items, _, test) => keep(items, test) }],
  [
    "map",
    { takes: [1, 2], run: (items, _, first, second) => (second ? keep(items, first).map(second) : items.map(first)) },
  ],
]);

const keep = (items: Value[], test: Body) => items.filter((item) => asBool(test(item)));

/** CEL's logic: one decisive item settles the answer even where others fail. Without one, a failure stands. */
export function seek<Item>(decisive: boolean, items: Item[], test: (item: Item) => Value, budget: Budget): boolean {
  let failure: Failure | undefined;
  for (const item of items) {
    try {
      if (asBool(test(item)) === decisive) return decisive;
    } catch (thrown) {
      if (!(thrown instanceof Failure) || budget.steps < 0) throw thrown;
      // Throwing is far dearer than reading a field.
      budget.steps -= 100;
      failure ??= thrown;
    }
  }
  if (failure) throw failure;
  return !decisive;
}
