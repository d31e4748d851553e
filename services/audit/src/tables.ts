import type { Checkpoint, Gap } from "@onceward/contracts";
import type { StoreContext } from "@onceward/runtime";
import type { ColumnType, Generated, Kysely } from "kysely";

/** Postgres hands a bigint over as text. */
type Seq = ColumnType<string, number, number>;
type SeqFromZero = ColumnType<string, number | undefined, number>;

export type Tables = {
  trail: {
    seq: Seq;
    at: Date;
    id: string;
    org: string;
    type: string;
    actor_kind: string;
    actor_id: string;
    actor_name: string;
    tool: string | null;
    connection: string | null;
    mapping_version_id: string | null;
    operation_id: string | null;
    details: string;
    personal_digest: Buffer | null;
    hash: Buffer;
    salt: string | null;
    subject: string | null;
    personal: string | null;
    erasure: string | null;
  };
  heads: {
    org: string;
    seq: SeqFromZero;
    hash: string | null;
    seal: string | null;
    checkpointed_seq: SeqFromZero;
    erased_until: Date | null;
  };
  checkpoints: { org: string; seq: Seq; entry: Checkpoint };
  gaps: { org: string; first: Seq; last: Seq; entry: Gap };
  signing_keys: { id: string };
  erasures: { org: string; fingerprint: string; until: Date; through_seq: Seq; seal: string; subject: string | null };
  retention: { org: string; days: number; seal: string; swept_seq: SeqFromZero; due_at: Generated<Date> };
  tool_counts: { org: string; bucket: Date; width: string; tool: string; counts: unknown; last_at: Date };
};

export type Store = StoreContext<Tables>;
export type Db = Kysely<Tables>;
