import { expect, test } from "vitest";
import { createAllowance } from "./allowance.ts";

/** Calls one tool without a break for a minute, and returns how much of it went on decisions. */
function loop(allowance, costMs: number): number {
  let spentMs = 0;
  for (let now = 0; now < 60_000; now++) {
    if (allowance.isOverdrawn("acme", "slow", now)) continue;
    now += costMs;
    spentMs += costMs;
    allowance.charge("acme", "slow", costMs, now);
  }
  return spentMs;
}

test("G8: an agent that loops on slow decisions gets its burst and a tenth of the time", () => {
  const spentMs = loop(createAllowance(), 400);
  expect(spentMs).toBeGreaterThan(6000);
  expect(spentMs).toBeLessThanOrEqual(1500 + 6000 + 400);
});

test("G8: only the slow tool of the slow organisation waits, and not for ever", () => {
  const allowance = createAllowance();
  for (let call = 0; call < 4; call++) allowance.charge("acme", "slow", 30_000, 0);
  expect(allowance.isOverdrawn("acme", "slow", 4000)).toBe(true);
  expect(allowance.isOverdrawn("acme", "quick", 4000)).toBe(false);
  expect(allowance.isOverdrawn("other", "slow", 4000)).toBe(false);
  expect(allowance.isOverdrawn("acme", "slow", 6000)).toBe(false);
});

test("ordinary decisions are never held back", () => {
  expect(loop(createAllowance(), 19)).toBe(57_000);
});
