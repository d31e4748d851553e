import { fail } from "./failure.ts";

/** What is left to spend. A step is about the cost of reading one field, or of scanning eight characters. */
export type Budget = { steps: number };

// Enough to search every item of the largest reply, and too little to compare each with every other.
export const newBudget = (): Budget => ({ steps: 2_000_000 });

export function spend(budget: Budget, steps: number): void {
  budget.steps -= steps;
  if (budget.steps < 0) fail("The expression is too costly for this much data");
}

export const spendOnText = (budget: Budget, characters: number) => spend(budget, characters / 8);
