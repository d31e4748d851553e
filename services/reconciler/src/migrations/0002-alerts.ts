import { sqlMigration } from "@onceward/runtime";

export const alertsMigration = sqlMigration(`
  create table alerts (
    id uuid primary key,
    org text not null,
    connection text not null,
    kind text not null,
    count integer not null,
    tools text[] not null,
    state text not null default 'waiting' check (state in ('waiting', 'sent', 'given_up', 'no_destination')),
    attempts integer not null default 0,
    failure text,
    raised_at timestamptz not null default now(),
    due_at timestamptz not null
  );
  -- An alert gathers causes until its first attempt. From then on, a retry must send the same message.
  create unique index alerts_gathering on alerts (org, connection, kind) where attempts = 0;
  create index alerts_due on alerts (due_at) where state = 'waiting';
  create index alerts_by_org on alerts (org, id);

  -- Events arrive at least once, and each must count once.
  create table alerted_events (id uuid primary key, seen_at timestamptz not null default now());
`);
