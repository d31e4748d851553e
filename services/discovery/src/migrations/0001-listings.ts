import { sqlMigration } from "@onceward/runtime";

// Definitions are JSON text, because jsonb would refuse some of what servers send, and reorder the rest.
export const listingsMigration = sqlMigration(`
  -- Drawn before a listing is fetched, so that of two listings the one that started later wins.
  create sequence listing_sequence;

  create table listings (
    org text not null,
    connection text not null,
    sequence bigint not null,
    url text not null,
    source_digest text not null,
    set_aside text not null,
    handed_over boolean not null,
    listed_at timestamptz not null,
    primary key (org, connection)
  );

  create table failures (
    org text not null,
    connection text not null,
    sequence bigint not null,
    detail text not null,
    at timestamptz not null,
    primary key (org, connection)
  );

  create table tools (
    org text not null,
    connection text not null,
    name text collate "C" not null,
    definition text not null,
    definition_digest text not null,
    proposal text not null,
    changed_at timestamptz not null,
    primary key (org, connection, name)
  );

  create table history (
    id bigint generated always as identity primary key,
    org text not null,
    connection text not null,
    name text not null,
    change text not null check (change in ('added', 'changed', 'removed')),
    definition text check ((definition is null) = (change = 'removed')),
    at timestamptz not null default now()
  );
  create index on history (org, connection, id);
  create index on history (org, connection, name, id);

  create table schedule (
    org text not null,
    connection text not null,
    every_ms float8 not null,
    due_at timestamptz not null,
    primary key (org, connection)
  );
  create index on schedule (due_at);
`);
