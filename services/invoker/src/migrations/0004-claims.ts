import { sqlMigration } from "@onceward/runtime";

/** What the invoker keeps for agent platforms: their claims, their queued calls and their events. */
export const claimsMigration = sqlMigration(`
  create table claims (
    id uuid primary key,
    org text not null,
    operation_id uuid not null,
    outcome text not null,
    receipt_state text not null,
    verdict text not null check (verdict in ('supported', 'refused', 'overturned')),
    claimed_by jsonb not null,
    claimed_at timestamptz not null default now(),
    overturned_at timestamptz,
    check ((verdict = 'overturned') = (overturned_at is not null))
  );
  create index claims_standing on claims (operation_id) where verdict = 'supported';
  create index claims_mismatched on claims (org, id) where verdict <> 'supported';

  create table queued_calls (
    -- Made from the message's place in the stream, so that a redelivery meets its own row.
    id text primary key,
    position bigint generated always as identity,
    org text not null,
    queue_sequence bigint not null,
    -- Both are cleared once the call has its result. The row stays, to stop a late redelivery.
    subject text,
    call text,
    queued_at timestamptz not null,
    -- When to try next; while leased, when the lease lapses.
    run_at timestamptz not null default now(),
    leased boolean not null default false,
    lease_lapsed_at timestamptz
  );
  create index queued_calls_waiting on queued_calls (org, position) where call is not null;
  create index queued_calls_by_subject on queued_calls (org, subject, position) where call is not null;
  create index queued_calls_finished on queued_calls (queued_at) where call is null;

  create table event_positions (
    org text primary key,
    latest bigint not null default 0,
    pruned bigint not null default 0
  );

  create table platform_events (
    org text not null,
    position bigint not null,
    id text not null unique,
    subject text,
    event text not null,
    created_at timestamptz not null default now(),
    primary key (org, position)
  );
  create index platform_events_by_subject on platform_events (org, subject);
  create index platform_events_by_age on platform_events (created_at);
`);
