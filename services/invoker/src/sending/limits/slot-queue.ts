const maxWaiting = 256;
/** Slots that other replicas free are noticed by asking again. */
const pollMs = 50;

type Waiter = { wake?: () => void };

/** The requests of this replica that are waiting for a slot, by connection, oldest first. */
export function createSlotQueues() {
  const queues = new Map<string, Set<Waiter>>();
  return {
    /** Returns undefined if too many are waiting already. */
    join(key: string) {
      const queue = queues.get(key) ?? new Set();
      if (queue.size >= maxWaiting) return undefined;
      const waiter: Waiter = {};
      queues.set(key, queue.add(waiter));
      return {
        nextChance: () =>
          new Promise<void>((resolve) => {
            const timer = setTimeout(() => waiter.wake?.(), pollMs * (1 + Math.random()));
            waiter.wake = () => {
              waiter.wake = undefined;
              clearTimeout(timer);
              resolve();
            };
          }),
        leave(): void {
          queue.delete(waiter);
          if (queue.size === 0) queues.delete(key);
        },
      };
    },

    wakeOne(key: string): void {
      for (const { wake } of queues.get(key) ?? []) {
        if (!wake) continue;
        wake();
        return;
      }
    },
  };
}
