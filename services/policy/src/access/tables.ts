import type { Actor, Role } from "@onceward/contracts";
import type { StoreContext } from "@onceward/runtime";
import type { Generated } from "kysely";

export type TokenKind = "session" | "link" | "cookie";

export type AccessTables = {
  keys: {
    id: string;
    org: string;
    name: string;
    hash: Buffer;
    hint: string;
    roles: Role[];
    created_by: Actor;
    created_at: Generated<Date>;
    expires_at: Date;
    revoked_at: Date | null;
    last_used_at: Date | null;
  };
  people: {
    org: string;
    email: string;
    roles: Role[];
    granted_by: Actor;
    granted_at: Generated<Date>;
    name: string | null;
    signed_in_at: Date | null;
  };
  tokens: { hash: Buffer; kind: TokenKind; actor: Actor; session: string | null; expires_at: Date };
};

export type AccessStore = StoreContext<AccessTables>;
