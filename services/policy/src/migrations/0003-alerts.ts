import { sqlMigration } from "@onceward/runtime";

export const alertsMigration = sqlMigration(`
  create table alert_destinations (
    org text primary key references organisations,
    origin text not null,
    secrets jsonb not null,
    ageing_after text not null,
    changed_by jsonb not null,
    changed_at timestamptz not null
  );
`);
