import { sqlMigration } from "@onceward/runtime";

export const credentialsMigration = sqlMigration(`
  -- What the invoker obtains or makes itself: OAuth tokens, authorisations under way, signing keys.
  create table kept_secrets (
    id uuid primary key default gen_random_uuid(),
    org text not null,
    connection text not null,
    origin text not null,
    purpose text not null check (purpose in ('grant', 'authorisation', 'signing_key')),
    -- Tells apart several of one purpose, such as the grants of two OAuth clients.
    variant text not null,
    -- Null while the first value is being obtained.
    sealed jsonb,
    -- Counts the plaintexts that the row has held, and guards each update.
    revision integer not null default 0,
    -- Until then, one replica is renewing it and the others wait.
    leased_until timestamptz,
    -- The authorisation server will not renew this revision.
    revoked boolean not null default false,
    public_key jsonb,
    discard_at timestamptz,
    unique (org, connection, purpose, variant, origin)
  );
  create index on kept_secrets (discard_at) where discard_at is not null;

  -- A row means that the connection needs its administrator's attention.
  create table failing_credentials (
    org text not null,
    connection text not null,
    detail text not null,
    since timestamptz not null default now(),
    primary key (org, connection)
  );
`);
