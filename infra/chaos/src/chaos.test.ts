import { expect, test } from "vitest";
import { dossiers, summarise } from "./report.ts";
import { runChaos } from "./run.ts";

test("G5, G6, G7: under every kind of fault, nothing happens twice and nothing false is said", {
  timeout: 420_000,
}, async () => {
  const run = await runChaos({ seed: 1, actions: 300, forMs: 15_000, faultEveryMs: 1500 });
  const { verdict, naive, history } = run;
  expect(verdict.passed, `${summarise(run)}\n${JSON.stringify(dossiers(run, 3))}`).toBe(true);

  // A run in which nothing got through, or nothing went wrong, would prove nothing.
  expect(history.effects.length).toBeGreaterThan(250);
  expect(verdict.unknowns).toBeGreaterThan(10);
  expect(naive.duplicates).toBeGreaterThan(5);
});
