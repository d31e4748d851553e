import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { Action } from "./actions.ts";
import type { Chance } from "./chance.ts";
import { duplicateEffects } from "./checker/effects.ts";
import { type Books, openBooks } from "./provider/books.ts";
import { longestDelayMs, timeoutMs, tools } from "./tools.ts";

const maxTries = 5;

/** What most integrations do: try again after a timeout, a broken connection, a server error or a 429. */
async function sendWithRetries(books: Books, action: Action, step: string): Promise<boolean> {
  for (let nth = 1; nth <= maxTries; nth++) {
    const request = { action: action.id, step, reference: action.id, note: `try ${nth}` };
    const outcome = await Promise.race([books.write(request), sleep(timeoutMs, "timeout" as const)]);
    if (outcome === "garbled") return true;
    if (typeof outcome === "object" && outcome.status < 500 && outcome.status !== 429) return outcome.status < 300;
  }
  return false;
}

/**
 * The same actions and the same provider faults, with no Onceward between. It shows that the checker can fail.
 * It uses no socket, so that a busy machine cannot add timeouts of its own and flatter the comparison.
 */
export async function runNaiveClient(actions: Action[], chance: Chance) {
  const books = openBooks(chance);
  const pursue = async (action: Action) => {
    for (const step of tools[action.tool].steps) if (!(await sendWithRetries(books, action, step))) return;
  };
  await pMap(actions, pursue, { concurrency: 100 });
  await sleep(2 * longestDelayMs);
  return { effects: books.effects.length, duplicates: [...duplicateEffects(books.effects)].length };
}
