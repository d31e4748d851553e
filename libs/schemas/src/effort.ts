/** A schema that cannot be used, or not on these arguments. The message is for its administrator. */
export class SchemaProblem extends Error {}

/** Counts work, so that no schema and no argument can hold up a service. */
export type Effort = (steps: number) => void;

export function limitEffort(maxSteps = 500_000): Effort {
  let left = maxSteps;
  return (steps) => {
    left -= steps;
    if (left < 0) throw new SchemaProblem("The schema takes too much work to apply");
  };
}

/** The message of a SchemaProblem. Anything else is a bug, and is thrown on. */
export function problemOf(thrown: unknown): string {
  if (thrown instanceof SchemaProblem) return thrown.message;
  throw thrown;
}
