import { sqlMigration } from "@onceward/runtime";

export const accessMigration = sqlMigration(`
  create table keys (
    id uuid primary key,
    org text not null,
    name text not null,
    hash bytea not null unique,
    hint text not null,
    roles text[] not null check (cardinality(roles) > 0),
    created_by jsonb not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    revoked_at timestamptz,
    last_used_at timestamptz
  );
  create index on keys (org, id);

  create table people (
    org text not null,
    email text not null,
    roles text[] not null check (cardinality(roles) > 0),
    granted_by jsonb not null,
    granted_at timestamptz not null default now(),
    name text,
    signed_in_at timestamptz,
    primary key (org, email)
  );
  create index on people (email);

  -- A token has no rights of its own. It stands for its actor, for as long as that actor still has any.
  create table tokens (
    hash bytea primary key,
    kind text not null check (kind in ('session', 'link', 'cookie')),
    actor jsonb not null,
    -- JSON text: jsonb would refuse some of what a subject's attributes may hold.
    session text check ((session is not null) = (kind = 'session')),
    expires_at timestamptz not null
  );
  create index on tokens (expires_at);
`);
