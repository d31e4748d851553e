import type { Service } from "@onceward/runtime";
import { openSealer } from "@onceward/vault";
import { openAccess } from "./access/index.ts";
import { alertHandlers } from "./alerts/destinations.ts";
import { catalogueHandlers } from "./catalogue/catalogue.ts";
import { configurationHandlers } from "./configuration/handlers.ts";
import { expireDraftsOnce } from "./connections/drafts.ts";
import { connectionHandlers } from "./connections/handlers.ts";
import { openSealing } from "./connections/sealing.ts";
import { connectionVersionHandlers } from "./connections/versions.ts";
import { decisionHandlers } from "./decisions/handlers.ts";
import { driftHandlers } from "./drift/handlers.ts";
import { openListingReader } from "./drift/listings.ts";
import { mappingHandlers } from "./mappings/handlers.ts";
import { configurationMigration } from "./migrations/0001-configuration.ts";
import { accessMigration } from "./migrations/0002-access.ts";
import { alertsMigration } from "./migrations/0003-alerts.ts";
import { organisationHandlers } from "./organisations/handlers.ts";
import { pauseHandlers } from "./pauses/handlers.ts";
import type { Policy } from "./policy.ts";
import { openSnapshots } from "./snapshot/snapshots.ts";
import type { Tables } from "./tables.ts";

export const policy: Service = {
  name: "policy",
  async start(context) {
    const sealer = await openSealer(context.env);
    const store = await context.openStore<Tables>({
      "0001_configuration": configurationMigration,
      "0002_access": accessMigration,
      "0003_alerts": alertsMigration,
    });
    const parts: Policy = {
      store,
      log: context.log,
      tracing: context.tracing,
      access: await openAccess(context, store),
      snapshots: openSnapshots(store),
      readListings: openListingReader(store),
      sealConnection: await openSealing(context.env, sealer),
    };

    context.bus.serve({
      ...(await decisionHandlers(parts)),
      ...catalogueHandlers(parts),
      ...organisationHandlers(parts),
      ...configurationHandlers(parts),
      ...connectionHandlers(parts),
      ...connectionVersionHandlers(parts),
      ...mappingHandlers(parts),
      ...driftHandlers(parts),
      ...pauseHandlers(parts),
      ...alertHandlers(store, sealer),
    });
    context.every("expire drafts", 60_000, () => expireDraftsOnce(store));
  },
};
