import { setTimeout as sleep } from "node:timers/promises";
import { serviceActor } from "@onceward/contracts";
import { crashPoint } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import { expire } from "../operation/changes.ts";
import type { Operation } from "../operation/operation.ts";

const firstPollMs = 5;
const slowestPollMs = 200;

/** Commits whatever has expired, so that nobody is told of a sender that is gone or an approval that lapsed. */
export async function upToDate({ ledger }: Invoker, held: Held): Promise<Held> {
  const after = await ledger.change(held, expire, { change: "expired", actor: serviceActor("invoker") });
  if (after.changed) crashPoint("after_lease_expired");
  return after;
}

/** Follows an operation, on whichever replica it runs, while `waitWhile` holds and at most until `until` (epoch ms). */
export async function observe(
  invoker: Invoker,
  held: Held,
  until: number,
  waitWhile: (operation: Operation) => boolean,
): Promise<Held> {
  let current = await upToDate(invoker, held);
  for (let pauseMs = firstPollMs; waitWhile(current.operation); pauseMs = Math.min(pauseMs * 2, slowestPollMs)) {
    if (Date.now() >= until || invoker.stopping.aborted) break;
    await sleep(pauseMs);
    current = await upToDate(invoker, await invoker.ledger.get(held.operation.org, held.operation.id));
  }
  return current;
}
