import pg from "pg";
import { clientsOf } from "./users.ts";

/** Gives each service a role that owns its own schema and can use no other. Running it again changes nothing. */
export function postgresRolesSql(passwordOf: (user: string) => string): string {
  const roles = clientsOf.postgres.map(
    (service) => `
do $$ begin create role onceward_${service} login; exception when duplicate_object then null; end $$;
alter role onceward_${service} password ${pg.escapeLiteral(passwordOf(service))};
create schema if not exists ${service} authorization onceward_${service};`,
  );
  return `revoke all on schema public from public;${roles.join("")}\n`;
}

export async function createPostgresRoles(adminUrl: string, passwordOf: (user: string) => string): Promise<void> {
  const client = new pg.Client(adminUrl);
  await client.connect();
  try {
    await client.query(postgresRolesSql(passwordOf));
  } finally {
    await client.end();
  }
}
