import { consumeEvents, type Service } from "@onceward/runtime";
import { alertHandlers } from "./alerts/alerts.ts";
import { deliverAlerts, dropOldAlertsOnce } from "./alerts/deliver.ts";
import { raiseForAgeingOnce, raiseForEvents } from "./alerts/raise.ts";
import { answerHandlers } from "./answers/answers.ts";
import { runChecks } from "./checks/run-checks.ts";
import { casesMigration } from "./migrations/0001-cases.ts";
import { alertsMigration } from "./migrations/0002-alerts.ts";
import { caseworkHandlers } from "./queue/casework.ts";
import { registerGauges } from "./queue/gauges.ts";
import { healthHandlers } from "./queue/health.ts";
import { queueHandlers } from "./queue/queue.ts";
import type { Reconciler, Tables } from "./tables.ts";
import { invokerEventHandler } from "./tracking/events.ts";
import { dropOldCasesOnce } from "./tracking/forget.ts";
import { sweepOnce } from "./tracking/sweep.ts";

const hourMs = 3_600_000;

export const reconciler: Service = {
  name: "reconciler",
  async start(context) {
    const { bus, log } = context;
    const store = await context.openStore<Tables>({ "0001_cases": casesMigration, "0002_alerts": alertsMigration });
    const self: Reconciler = { ...store, bus, log };

    const onInvokerEvent = invokerEventHandler(self);
    await consumeEvents(bus, { name: "reconciler", from: "invoker", topic: "changes" }, async ({ events }) => {
      await Promise.all(events.map(onInvokerEvent));
    });
    context.every("sweep", 500, () => sweepOnce(self));
    runChecks(context, self);
    context.every("drop old cases", hourMs, () => dropOldCasesOnce(self));

    await consumeEvents(bus, { name: "alerts", from: "*", topic: "changes" }, ({ events }) =>
      raiseForEvents(self, events),
    );
    context.every("escalate ageing cases", 2000, () => raiseForAgeingOnce(self));
    deliverAlerts(context, self);
    context.every("drop old alerts", hourMs, () => dropOldAlertsOnce(self));

    registerGauges(context, self);
    bus.serve({
      ...queueHandlers(self),
      ...caseworkHandlers(self),
      ...answerHandlers(self),
      ...alertHandlers(self),
      ...healthHandlers(self),
    });
  },
};
