import type { Actor, Connection, Listing, MappingVersion, SealedSecret } from "@onceward/contracts";
import type { StoreContext } from "@onceward/runtime";
import type { ColumnType, Generated } from "kysely";

/** Read as a value, written as JSON text. */
type Document<Value> = ColumnType<Value, null extends Value ? string | null : string, string | null>;

export type Tables = {
  organisations: {
    name: string;
    revision: Generated<number>;
    mcp_connections: Generated<number>;
    created_at: Generated<Date>;
  };
  connection_versions: {
    id: string;
    org: string;
    name: string;
    config: Document<Connection>;
    secrets: Document<Record<string, SealedSecret>>;
    secret_digests: Document<Record<string, string>>;
    created_at: Generated<Date>;
  };
  drafts: { version_id: string; listing: Document<Listing["tools"] | null>; expires_at: Generated<Date> };
  connections: { org: string; name: string; version_id: string };
  listings: { org: string; connection: string; digest: string; tools: Document<Listing["tools"]> };
  mapping_versions: {
    id: string;
    org: string;
    tool: string;
    version: number;
    identity: string | null;
    body: Document<MappingVersion>;
  };
  tools: { org: string; name: string; version_id: string; mapped: boolean };
  pauses: {
    org: string;
    scope: "organisation" | "connection" | "tool";
    name: string;
    reason: string;
    paused_by: Document<Actor>;
    paused_at: Generated<Date>;
  };
};

export type Store = StoreContext<Tables>;
