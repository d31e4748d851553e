import { setTimeout as sleep } from "node:timers/promises";
import { eventStream } from "@onceward/contracts";
import type { Bus } from "@onceward/runtime";
import { consumerName } from "./ingest.ts";

const pollMs = 20;
const maxWaitMs = 3000;

/** Waits until the events that are in the stream now have been stored, by whichever replica, or else gives up. */
export async function catchUp(bus: Bus): Promise<void> {
  const giveUpAt = performance.now() + maxWaitMs;
  let awaited: number | undefined;
  while (performance.now() < giveUpAt) {
    // The first pause lets an event that was published with the answer reach the stream.
    await sleep(pollMs);
    // Trouble with the stream is no reason to withhold what the trail already has.
    const progress = await bus.consumerProgress(eventStream, consumerName).catch(() => undefined);
    if (!progress) return;
    awaited ??= progress.last;
    if (progress.acknowledged >= awaited) return;
  }
}
