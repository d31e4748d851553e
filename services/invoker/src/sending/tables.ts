import type { JsonObject, SealedSecret } from "@onceward/contracts";
import type { StoreContext } from "@onceward/runtime";
import type { Generated } from "kysely";

export type KeptSecretsTable = {
  id: Generated<string>;
  org: string;
  connection: string;
  origin: string;
  purpose: "grant" | "authorisation" | "signing_key";
  variant: string;
  sealed: SealedSecret | null;
  revision: Generated<number>;
  leased_until: Date | null;
  revoked: Generated<boolean>;
  public_key: JsonObject | null;
  discard_at: Date | null;
};

export type SendingTables = {
  kept_secrets: KeptSecretsTable;
  failing_credentials: { org: string; connection: string; detail: string; since: Generated<Date> };
};

export type SendingStore = StoreContext<SendingTables>;
