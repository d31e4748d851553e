import type { StoreContext } from "@onceward/runtime";
import type { Generated } from "kysely";

export type SendingTables = {
  failing_credentials: { org: string; connection: string; detail: string; since: Generated<Date> };
};

export type SendingStore = StoreContext<SendingTables>;
