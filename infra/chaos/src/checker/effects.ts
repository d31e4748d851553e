import type { Violation, Write } from "./history.ts";

/** One violation for each effect beyond the first of its action and step. */
export function* duplicateEffects(effects: Write[]): Generator<Violation> {
  const seen = new Set<string>();
  for (const { action, step, reference } of effects) {
    const key = `${action} ${step}`;
    if (seen.has(key))
      yield { kind: "duplicate_effect", action, operationId: reference, detail: `${step} happened again` };
    seen.add(key);
  }
}
