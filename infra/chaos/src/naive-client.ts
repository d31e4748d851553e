import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { Action } from "./actions.ts";
import type { Chance } from "./chance.ts";
import { duplicateEffects } from "./checker/effects.ts";
import { openBooks } from "./provider/books.ts";
import { startProvider } from "./provider/server.ts";
import { longestDelayMs, timeoutMs, tools } from "./tools.ts";

const maxTries = 5;

/** What most integrations do: try again after a timeout, a broken connection or a server error. */
async function sendWithRetries(url: string, action: Action, step: string): Promise<boolean> {
  for (let nth = 1; nth <= maxTries; nth++) {
    const body = JSON.stringify({ action: action.id, reference: action.id, note: `try ${nth}` });
    const status = await fetch(`${url}/${step}`, { method: "POST", body, signal: AbortSignal.timeout(timeoutMs) })
      .then((response) => response.arrayBuffer().then(() => response.status))
      .catch(() => undefined);
    if (status !== undefined && status < 500 && status !== 429) return status < 300;
  }
  return false;
}

/** The same actions and the same provider faults, with no Onceward between. It shows that the checker can fail. */
export async function runNaiveClient(actions: Action[], chance: Chance) {
  const books = openBooks(chance);
  const provider = await startProvider(books);
  const pursue = async (action: Action) => {
    for (const step of tools[action.tool].steps) if (!(await sendWithRetries(provider.url, action, step))) return;
  };
  await pMap(actions, pursue, { concurrency: 32 });
  await sleep(2 * longestDelayMs);
  provider.stop();
  return { effects: books.effects.length, duplicates: [...duplicateEffects(books.effects)].length };
}
