import type { Actor, SealedSecret } from "@onceward/contracts";
import type { JSONColumnType } from "kysely";

export type AlertTables = {
  alert_destinations: {
    org: string;
    origin: string;
    secrets: JSONColumnType<{ url: SealedSecret; signingSecret: SealedSecret }>;
    ageing_after: string;
    changed_by: JSONColumnType<Actor>;
    changed_at: Date;
  };
};
