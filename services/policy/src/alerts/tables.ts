import type { Actor, SealedSecret } from "@onceward/contracts";
import type { JSONColumnType } from "kysely";

export type AlertTables = {
  alert_destinations: {
    org: string;
    origin: string;
    sealed_url: JSONColumnType<SealedSecret>;
    sealed_signing_secret: JSONColumnType<SealedSecret>;
    ageing_after: string;
    changed_by: JSONColumnType<Actor>;
    changed_at: Date;
  };
};
