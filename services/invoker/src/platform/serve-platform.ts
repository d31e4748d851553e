import { checkOperationTool, type TrailEvent } from "@onceward/contracts";
import { consumeEvents } from "@onceward/runtime";
import { handlersOf } from "../handlers.ts";
import type { Invoker } from "../invoker.ts";
import { checkOperation } from "./check-operation.ts";
import { claimOutcome, listMismatches, overturnClaims } from "./claims.ts";
import { changeEventOf, eraseEvents, pruneEventsOnce, withEvents } from "./event-log.ts";
import { eventReader } from "./list-events.ts";
import { openNatsDoor } from "./nats-door.ts";
import { pruneFinishedOnce } from "./queue/queued-calls.ts";
import { startQueueRunner } from "./queue/run-queued.ts";
import { takeQueuedCalls } from "./queue/take-queued.ts";

/** What only agent platforms use: the NATS door, queued calls, events, claims and `check_operation`. */
export async function servePlatform(invoker: Invoker): Promise<void> {
  const { bus } = invoker;
  const { call, getOperation, listOperations, cancelOperation } = handlersOf(invoker);
  const own = {
    claimOutcome: claimOutcome.bind(undefined, invoker),
    listMismatches: listMismatches.bind(undefined, invoker),
    listEvents: eventReader(invoker),
  };

  invoker.builtins.set(checkOperationTool, (given) => checkOperation(invoker, given));
  bus.serve(own);
  openNatsDoor(invoker, {
    ...own,
    call,
    getOperation,
    listOperations,
    cancelOperation,
    getCatalogue: (input, request) => bus.request("getCatalogue", input, request),
    getCatalogueFor: (input, request) => bus.request("getCatalogueFor", input, request),
  });
  await takeQueuedCalls(invoker, startQueueRunner(invoker));
  await consumeEvents(bus, { name: "platform", from: "invoker", topic: "changes" }, ({ events }) =>
    followChanges(invoker, events),
  );

  invoker.every("overturn claims", 15_000, () => overturnClaims(invoker, "unresolved"));
  invoker.every("prune events", 600_000, () => pruneEventsOnce(invoker));
  invoker.every("prune queued calls", 600_000, () => pruneFinishedOnce(invoker));
}

async function followChanges(invoker: Invoker, events: TrailEvent[]): Promise<void> {
  const changes = events.filter(({ type }) => type === "operation.changed");
  if (changes.length > 0) {
    await withEvents(invoker, async (_trx, { announce }) => announce(...changes.map(changeEventOf)));
    await overturnClaims(
      invoker,
      changes.flatMap(({ operationId }) => operationId ?? []),
    );
  }
  for (const { type, org, subject } of events) {
    if (type === "subject.erased" && subject !== undefined) await eraseEvents(invoker, org, subject);
  }
}
