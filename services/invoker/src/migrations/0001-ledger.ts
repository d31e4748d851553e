import { sqlMigration } from "@onceward/runtime";

export const ledgerMigration = sqlMigration(`
  create table operations (
    id uuid primary key,
    org text collate "C" not null,
    -- Null once erased.
    subject text collate "C",
    conversation_id text collate "C",
    tool text not null,
    mapping_version_id uuid not null,
    fingerprint text collate "C" not null,
    resource text collate "C" not null,
    resource_declared boolean not null,
    state text not null check (state in
      ('not_attempted', 'in_progress', 'confirmed_success', 'confirmed_failure', 'partial', 'unknown')),
    unresolved boolean not null,
    awaiting_approval boolean not null,
    version integer not null,
    created_at timestamptz not null,
    changed_at timestamptz not null,
    -- The whole operation with its steps, attempts and evidence; the other columns only find it. It is JSON as text,
    -- because jsonb would reorder a request's keys and refuse some of its characters.
    document text not null,
    constraint doubt_stays_in_the_queue check (state = 'partial' or unresolved = (state in ('in_progress', 'unknown'))),
    constraint approval_comes_first check (not awaiting_approval or state = 'in_progress')
  ) with (toast_tuple_target = 8000);
  create index operations_by_fingerprint on operations (fingerprint, created_at);
  create index operations_by_resource on operations (resource, changed_at);
  create index operations_by_org on operations (org, id);
  create index operations_by_change on operations (org, changed_at, id);
  create index operations_by_subject on operations (org, subject, id);
  create index operations_by_conversation on operations (org, conversation_id, id) where conversation_id is not null;
  create index operations_holding on operations (resource) where unresolved;
  create index operations_unresolved on operations (org, id) where unresolved;

  -- Digests of idempotency keys, spent confirmations, spent repeatOf values and providers' references.
  create table operation_keys (
    key text collate "C" primary key,
    operation_id uuid not null
  );

  create table spending (
    operation_id uuid not null,
    bucket text collate "C" not null,
    amount numeric not null check (amount >= 0),
    at timestamptz not null,
    released boolean not null default false,
    primary key (operation_id, bucket)
  );
  create index spending_by_bucket on spending (bucket, at) include (amount) where not released;

  -- What the agent was told about an operation, each time.
  create table answers (
    operation_id uuid not null,
    at timestamptz not null,
    state text not null,
    reason text,
    say text not null,
    duplicate boolean not null
  );
  create index answers_by_operation on answers (operation_id, at);
`);
