import { sqlMigration } from "@onceward/runtime";

export const claimsMigration = sqlMigration(`
  create table claims (
    id uuid primary key,
    org text not null,
    operation_id uuid not null,
    -- What the platform tells the user, and what the receipt said at that moment.
    outcome text not null,
    receipt_state text not null,
    receipt_version integer not null,
    verdict text not null check (verdict in ('supported', 'refused', 'overturned')),
    claimed_by jsonb not null,
    claimed_at timestamptz not null default now(),
    overturned_at timestamptz,
    overturned_to text,
    check ((verdict = 'overturned') = (overturned_at is not null))
  );
  create index claims_standing on claims (operation_id) where verdict = 'supported';
  create index claims_mismatched on claims (org, id) where verdict <> 'supported';
`);
