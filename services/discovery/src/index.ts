import { consumeEvents, type Service } from "@onceward/runtime";
import { listDefinitionHistory, listDiscoveredTools } from "./definitions/list-definitions.ts";
import { discover } from "./listings/discover.ts";
import { openSchedule } from "./listings/schedule.ts";
import { listingsMigration } from "./migrations/0001-listings.ts";
import type { Tables } from "./tables.ts";

export const discovery: Service = {
  name: "discovery",
  async start(context) {
    const { bus } = context;
    const service = { ...(await context.openStore<Tables>({ "0001_listings": listingsMigration })), bus };

    bus.serve({
      discover: (input, { actor }) => discover(service, input, actor),
      listDiscoveredTools: (input) => listDiscoveredTools(service, input),
      listDefinitionHistory: (input) => listDefinitionHistory(service, input),
    });

    const schedule = openSchedule(service, context);
    await consumeEvents(bus, { name: "discovery", from: "policy", topic: "changes" }, async ({ events }) => {
      if (events.some(({ type }) => type.startsWith("connection."))) schedule.refreshSoon();
    });
    context.every("refresh schedule", 1000, schedule.refreshOnce);
    context.every("start due listings", 500, schedule.startDueOnce);
  },
};
