import { setTimeout as sleep } from "node:timers/promises";

/** Resolves once `holds` does. An error that it throws ends the wait. */
export async function waitUntil(what: string, holds: () => unknown, timeoutMs = 90_000): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}.`);
    await sleep(25);
  }
}
