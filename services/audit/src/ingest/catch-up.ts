import { setTimeout as sleep } from "node:timers/promises";
import { type EventBatch, internalSubjects } from "@onceward/contracts";
import { type Bus, newId } from "@onceward/runtime";
import { gatherMs } from "./ingest.ts";

const maxWaitMs = 3000;

/**
 * Events arrive a moment after what they describe. The returned function sends an empty batch down the same stream
 * and waits until a replica has stored it, by when the events ahead of it are in the trail as well.
 */
export function openCatchUp(bus: Bus): () => Promise<void> {
  const waiting = new Map<string, () => void>();
  bus.subscribe(internalSubjects.stored("audit"), async ({ data }) => {
    for (const id of JSON.parse(Buffer.from(data).toString())) waiting.get(id)?.();
  });

  return async () => {
    // Gives a head start to an event that is still being committed, or that another replica is gathering.
    await sleep(gatherMs);
    const marker: EventBatch = { id: newId(), service: "audit", events: [] };
    await new Promise<void>((resolve) => {
      waiting.set(marker.id, resolve);
      setTimeout(resolve, maxWaitMs).unref();
      bus.publish(internalSubjects.events("audit", "calls"), Buffer.from(JSON.stringify(marker)));
    });
    waiting.delete(marker.id);
  };
}
