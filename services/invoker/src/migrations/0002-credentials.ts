import { sqlMigration } from "@onceward/runtime";

export const credentialsMigration = sqlMigration(`
  -- What the invoker obtains or makes itself: OAuth tokens, authorisations under way, signing keys.
  create table kept_secrets (
    org text not null,
    connection text not null,
    origin text not null,
    purpose text not null check (purpose in ('grant', 'authorisation', 'signing_key')),
    sealed jsonb not null,
    -- Changes with the plaintext, and guards each update.
    revision uuid not null,
    -- Until then, one replica is renewing it and the others wait.
    leased_until timestamptz,
    primary key (org, connection, purpose)
  );

  -- A row means that the connection needs its administrator's attention.
  create table failing_credentials (
    org text not null,
    connection text not null,
    detail text not null,
    since timestamptz not null default now(),
    primary key (org, connection)
  );
`);
