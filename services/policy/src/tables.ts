import type {
  Actor,
  CatalogueFormat,
  Connection,
  Listing,
  MappingVersion,
  Pause,
  SealedSecret,
  Suspension,
} from "@onceward/contracts";
import type { StoreContext } from "@onceward/runtime";
import type { ColumnType, Generated } from "kysely";

/** Read as a value, written as JSON text. */
type Document<Value> = ColumnType<Value, null extends Value ? string | null : string, string | null>;

export type ListingContent = Pick<Listing, "tools" | "setAside">;

export type Tables = {
  organisations: {
    name: string;
    revision: Generated<number>;
    mcp_connections: Generated<number>;
    formats: CatalogueFormat[] | null;
    created_at: Generated<Date>;
  };
  signing_keys: { purpose: "confirmation"; secret: Buffer };
  connection_versions: {
    id: string;
    org: string;
    name: string;
    config: Document<Connection>;
    secrets: Document<Record<string, SealedSecret>>;
    secret_digests: Document<Record<string, string>>;
    created_at: Generated<Date>;
    draft_until: Date | null;
    draft_listing: Document<ListingContent | null>;
  };
  connections: { org: string; name: string; version_id: string };
  listings: { org: string; connection: string; digest: string; sequence: number; content: Document<ListingContent> };
  mapping_versions: {
    id: string;
    org: string;
    tool: string;
    version: number;
    identity: string | null;
    body: Document<MappingVersion>;
  };
  tools: { org: string; name: string; version_id: string; mapped: boolean; suspension: Document<Suspension | null> };
  pauses: {
    org: string;
    scope: Pause["scope"];
    name: string;
    reason: string;
    paused_by: Document<Actor>;
    paused_at: Generated<Date>;
  };
};

export type Store = StoreContext<Tables>;
