import { sqlMigration } from "@onceward/runtime";

export const providerEventsMigration = sqlMigration(`
  create table provider_events (
    org text not null,
    connection text not null,
    -- A digest of the provider's id for the event, by which a redelivery is known.
    key text not null,
    received_at timestamptz not null default now(),
    primary key (org, connection, key)
  );
`);
