import { consumeEvents, type Service } from "@onceward/runtime";
import { answerHandlers } from "./answers/answers.ts";
import { runChecks } from "./checks/run-checks.ts";
import { casesMigration } from "./migrations/0001-cases.ts";
import { caseworkHandlers } from "./queue/casework.ts";
import { queueHandlers } from "./queue/queue.ts";
import type { Reconciler, Tables } from "./tables.ts";
import { invokerEventHandler } from "./tracking/events.ts";
import { dropOldCasesOnce } from "./tracking/forget.ts";
import { sweepOnce } from "./tracking/sweep.ts";

export const reconciler: Service = {
  name: "reconciler",
  async start(context) {
    const { bus, log } = context;
    const store = await context.openStore<Tables>({ "0001_cases": casesMigration });
    const self: Reconciler = { ...store, bus, log };

    const onInvokerEvent = invokerEventHandler(self);
    await consumeEvents(bus, { name: "reconciler", from: "invoker", topic: "changes" }, async ({ events }) => {
      await Promise.all(events.map(onInvokerEvent));
    });
    context.every("sweep", 500, () => sweepOnce(self));
    runChecks(context, self);
    context.every("drop old cases", 3_600_000, () => dropOldCasesOnce(self));

    bus.serve({ ...queueHandlers(self), ...caseworkHandlers(self), ...answerHandlers(self) });
  },
};
