import { setTimeout as sleep } from "node:timers/promises";
import { startStack } from "@onceward/e2e";
import pMap from "p-map";
import { type Action, planActions } from "./actions.ts";
import { createAgent } from "./agent.ts";
import { seededChance } from "./chance.ts";
import { check } from "./checker/check.ts";
import type { History } from "./checker/history.ts";
import { collectRecords, letSettle } from "./collect.ts";
import { configuration } from "./configuration.ts";
import { inflictFaults } from "./faults.ts";
import { runNaiveClient } from "./naive-client.ts";
import { openBooks } from "./provider/books.ts";
import { startProvider } from "./provider/server.ts";
import { longestDelayMs, tools } from "./tools.ts";

export type RunOptions = {
  seed: number;
  actions: number;
  /** How long the actions are spread over. They take longer on a machine that cannot keep up. */
  forMs: number;
  faultEveryMs: number;
  onPhase?(phase: string): void;
};

export type Run = Awaited<ReturnType<typeof runChaos>>;

const maxConversations = 64;
const settleWithinMs = 300_000;

export async function runChaos({ seed, actions: count, forMs, faultEveryMs, onPhase }: RunOptions) {
  const chance = seededChance(seed);
  const actions = planActions(chance, count);
  const books = openBooks(chance);
  const provider = await startProvider(books);
  onPhase?.("Starting two replicas of each service");
  const stack = await startStack({ replicas: 2, proxied: true, allowEgress: [provider.url] }).catch((error) => {
    provider.stop();
    throw error;
  });
  try {
    await stack.apply(configuration(provider.url));

    onPhase?.(`Pursuing ${count} actions under faults`);
    const agent = createAgent({ edgeUrls: stack.edgeUrls, key: stack.operatorKey }, chance);
    const began = performance.now();
    const pursueInTurn = async (action: Action, index: number) => {
      await sleep(Math.max(0, began + (forMs * index) / count - performance.now()));
      if (index > 0 && index % 1000 === 0) onPhase?.(`${index} actions begun`);
      await agent.pursue(action);
    };
    let busy = true;
    const working = pMap(actions, pursueInTurn, { concurrency: maxConversations }).finally(() => {
      busy = false;
    });
    const faults = await inflictFaults({ stack, provider, chance, everyMs: faultEveryMs, isBusy: () => busy });
    await working;

    onPhase?.("Letting the reconciler finish, while the naive client has its turn");
    const [naive, cameToRest] = await Promise.all([
      runNaiveClient(actions, chance),
      sleep(longestDelayMs).then(() => letSettle(stack, settleWithinMs)),
    ]);

    onPhase?.("Checking");
    const { received, effects } = books;
    const history: History = {
      tools,
      received,
      effects,
      calls: agent.calls,
      cameToRest,
      ...(await collectRecords(stack)),
    };
    return { seed, actions: count, faults, naive, history, verdict: check(history), logs: stack.logs() };
  } finally {
    await stack.stop();
    provider.stop();
  }
}
