import { sqlMigration } from "@onceward/runtime";

// Documents are `json`, not `jsonb`, which would reorder keys and refuse some of what servers send.
export const configurationMigration = sqlMigration(`
  create table organisations (
    name text primary key,
    -- Rises with every change that can alter a decision. Replicas compare it with their snapshot's.
    revision integer not null default 0,
    mcp_connections integer not null default 1 check (mcp_connections >= 0),
    formats text[],
    created_at timestamptz not null default now()
  );

  create table signing_keys (purpose text primary key, secret bytea not null);

  -- No foreign key to organisations: a draft is tried out before its organisation exists.
  create table connection_versions (
    id uuid primary key,
    org text not null,
    name text not null,
    config json not null,
    secrets json not null,
    secret_digests json not null,
    created_at timestamptz not null default now(),
    draft_until timestamptz,
    draft_listing json
  );
  create index on connection_versions (org) where draft_until is not null;

  create table connections (
    org text not null references organisations,
    name text not null,
    version_id uuid not null unique references connection_versions,
    primary key (org, name)
  );

  create table listings (
    org text not null,
    connection text not null,
    digest text not null,
    sequence double precision not null,
    content json not null,
    primary key (org, connection),
    foreign key (org, connection) references connections on delete cascade
  );

  create table mapping_versions (
    id uuid primary key,
    org text not null references organisations,
    tool text not null,
    version integer not null,
    -- How a write's fingerprint is made, as canonical JSON, so that the distinct ways can be selected.
    identity text,
    body json not null,
    unique (org, tool, version)
  );

  -- A tool that is unmapped keeps its row, so that a retry of one of its writes is still recognised.
  create table tools (
    org text not null references organisations,
    name text not null,
    version_id uuid not null references mapping_versions,
    mapped boolean not null,
    suspension json,
    primary key (org, name),
    check (mapped or suspension is null)
  );

  create table pauses (
    org text not null references organisations,
    scope text not null check (scope in ('organisation', 'connection', 'tool')),
    name text not null,
    reason text not null,
    paused_by json not null,
    paused_at timestamptz not null default now(),
    primary key (org, scope, name)
  );
`);
