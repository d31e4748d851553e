import type { Handlers } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";
import type { Operation } from "../operation/operation.ts";
import { statusOf } from "../operation/status.ts";
import { summaryOf } from "../operation/summary.ts";
import { isBeingSent, leaseExpiresAt } from "../operation/timing.ts";
import { observe } from "../writes/observe.ts";
import { findOperations, findUnresolved } from "./find-operations.ts";
import { receiptOf } from "./receipt.ts";

/** Questions about the ledger. */
export function receiptHandlers(invoker: Invoker) {
  const { ledger, store } = invoker;
  return {
    async getOperation({ org, id, wait }) {
      const held = await ledger.get(org, id);
      const { state } = statusOf(held.operation);
      const unchanged = (operation: Operation) => {
        const now = statusOf(operation);
        return now.unresolved && now.state === state;
      };
      return receiptOf(invoker, await observe(invoker, held, Date.now() + wait * 1000, unchanged));
    },

    async listOperations(filter) {
      const page = await findOperations(store.db, filter);
      return { ...page, items: page.items.map(summaryOf) };
    },

    async listApprovals(filter) {
      const page = await findUnresolved(store.db, { ...filter, awaitingApproval: true });
      const items = page.items.flatMap((operation) => {
        const { approval, lookups } = operation;
        return approval ? { ...summaryOf(operation), arguments: operation.arguments, lookups, approval } : [];
      });
      return { ...page, items };
    },

    async listUnresolved(filter) {
      const page = await findUnresolved(store.db, filter);
      return { ...page, items: page.items.filter((operation) => !isOnItsWay(operation)).map(summaryOf) };
    },

    async getSummaries({ ids }) {
      const found = await Promise.all(ids.map(ledger.findById));
      return found.flatMap((held) => (held ? summaryOf(held.operation) : []));
    },
  } satisfies Handlers;
}

/** Every write is unresolved for a moment. The reconciler need not hear of one until its first lease is up. */
function isOnItsWay({ version, steps }: Operation): boolean {
  return version === 1 && steps.some((step) => isBeingSent(step) && leaseExpiresAt(step) > Date.now());
}
