import { sqlMigration } from "@onceward/runtime";

export const providerEventsMigration = sqlMigration(`
  create table provider_events (
    -- A digest of the organisation, the connection and what identifies the event, by which a redelivery is known.
    key text collate "C" primary key,
    received_at timestamptz not null default clock_timestamp(),
    -- Until it is weighed: whom the event names, and those of its fields that a mapping's predicates read.
    waiting text,
    check_at timestamptz,
    constraint waiting_events_are_checked check ((waiting is null) = (check_at is null))
  );
  create index provider_events_due on provider_events (check_at) where check_at is not null;
`);
