import { sqlMigration } from "@onceward/runtime";

export const trailMigration = sqlMigration(`
  -- The hashed text is built from these columns, so nothing that a search reads can change unnoticed.
  create table trail (
    seq bigint not null check (seq > 0),
    at timestamptz(3) not null,
    id uuid not null unique,
    org text collate "C" not null,
    type text collate "C" not null,
    actor_kind text not null,
    actor_id text not null,
    actor_name text not null,
    tool text collate "C",
    connection text,
    mapping_version_id uuid,
    operation_id uuid,
    -- JSON text: jsonb would reorder it, and refuse some of what users type.
    details text not null,
    personal_digest bytea,
    hash bytea not null,
    -- The chain covers only the digest of the next three. Erasure replaces them with a signature.
    salt uuid,
    subject text collate "C",
    personal text,
    erasure text,
    primary key (org, seq)
  ) with (autovacuum_analyze_scale_factor = 0.5);
  create index trail_by_time on trail (org, at);
  create index trail_by_tool on trail (org, tool, at) where tool is not null;
  create index trail_by_subject on trail (org, subject, at) where subject is not null;
  create index trail_by_operation on trail (operation_id) where operation_id is not null;
  -- Calls, which are nearly all of the trail, enter none of these.
  create index trail_changes on trail (org, at)
    where type not in ('call.answered', 'operation.recorded') or actor_kind = 'person';
  create index trail_mappings on trail (mapping_version_id) where type = 'mapping.confirmed';
  create index trail_keys on trail (org) where type = 'key.created';

  -- Where each chain ends. Appending locks the row. Only the holder of the audit key can make its seal.
  create table heads (
    org text collate "C" primary key,
    seq bigint not null default 0,
    hash text,
    seal text,
    checkpointed_seq bigint not null default 0,
    erased_until timestamptz
  ) with (fillfactor = 30);

  create table checkpoints (org text not null, seq bigint not null, entry jsonb not null, primary key (org, seq));

  create table gaps (
    org text not null,
    first bigint not null,
    last bigint not null,
    entry jsonb not null,
    primary key (org, first)
  );

  create table signing_keys (id text primary key);

  create table erasures (
    org text not null,
    -- A keyed digest of the subject's id, by which their late events are recognised.
    fingerprint text not null,
    until timestamptz(3) not null,
    through_seq bigint not null,
    seal text not null,
    -- Held only until their rows have been erased.
    subject text,
    primary key (org, fingerprint, until)
  );
  create index on erasures (until) where subject is not null;

  create table retention (
    org text primary key,
    days int not null,
    seal text not null,
    swept_seq bigint not null default 0,
    due_at timestamptz not null default now()
  );

  create table tool_counts (
    org text collate "C" not null,
    bucket timestamptz not null,
    width text not null check (width in ('minute', 'hour', 'day')),
    tool text collate "C" not null,
    counts jsonb not null,
    last_at timestamptz not null,
    primary key (org, bucket, width, tool)
  ) with (fillfactor = 50);
  create index on tool_counts (width, bucket);

  create function add_counts(held jsonb, added jsonb) returns jsonb language plpgsql immutable strict as $$ begin
    return held || (select jsonb_object_agg(key, value::bigint + coalesce((held -> key)::bigint, 0)) from jsonb_each(added));
  end $$;
  create aggregate sum_counts(jsonb) (sfunc = add_counts, stype = jsonb);
`);
