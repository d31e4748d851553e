import type { Log, ServiceContext } from "@onceward/runtime";
import type { Access } from "./access/index.ts";
import type { SealConnection } from "./connections/sealing.ts";
import type { ListingReader } from "./drift/listings.ts";
import type { Snapshots } from "./snapshot/snapshots.ts";
import type { Store } from "./tables.ts";

/** What the service's handlers work with. */
export type Policy = {
  store: Store;
  log: Log;
  tracing: ServiceContext["tracing"];
  access: Access;
  snapshots: Snapshots;
  readListings: ListingReader;
  sealConnection: SealConnection;
};
