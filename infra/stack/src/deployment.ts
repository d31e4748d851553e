import { mkdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { type ServiceName, serviceNames } from "@onceward/contracts";
import type { Env } from "@onceward/runtime";
import { ensureKeys } from "./keys.ts";
import { natsConfig, type Platforms } from "./nats-config.ts";
import { postgresRolesSql } from "./postgres-roles.ts";
import { redisConfig } from "./redis-config.ts";
import { writeSecretFile } from "./secrets.ts";
import type { ServerName } from "./server.ts";
import { readPasswords, serverUrl, urlSettings } from "./users.ts";

export type DeploymentOptions = Record<ServerName, string> & { tls?: boolean; platforms: Platforms; env: Env };

const keyHolders: Record<keyof Awaited<ReturnType<typeof ensureKeys>>, ServiceName[]> = {
  ONCEWARD_OPERATOR_KEY_FILE: ["policy"],
  ONCEWARD_MASTER_KEY_FILE: ["policy", "invoker"],
  ONCEWARD_AUDIT_KEY_FILE: ["audit"],
};

const overTls: Record<ServerName, (url: string) => string> = {
  nats: (url) => url.replace("nats:", "tls:"),
  postgres: (url) => `${url}?sslmode=verify-full`,
  redis: (url) => url.replace("redis:", "rediss:"),
};

/**
 * Writes one folder for each service and server, holding the secrets that it needs and no others. All of it is
 * derived from `directory/keys`, which is created once, so running this again changes no password.
 */
export async function writeDeployment(directory: string, options: DeploymentOptions): Promise<void> {
  const keysDirectory = join(directory, "keys");
  await mkdir(keysDirectory, { recursive: true, mode: 0o700 });
  const keys: Env = await ensureKeys(keysDirectory, options.env);
  const passwordOf = await readPasswords(keysDirectory);

  async function write(folder: string, name: string, content: string): Promise<void> {
    await mkdir(join(directory, folder), { recursive: true, mode: 0o700 });
    await writeSecretFile(join(directory, folder, name), content);
  }

  function urlOf(server: ServerName, user: string): string {
    const url = serverUrl(server, options[server], passwordOf, user);
    return options.tls ? overTls[server](url) : url;
  }

  for (const service of serviceNames) {
    const settings = urlSettings(service, (server) => urlOf(server, service));
    for (const [setting, holders] of Object.entries(keyHolders)) {
      const file = keys[setting];
      if (!file || !holders.includes(service)) continue;
      settings[setting] = basename(file);
      await write(service, basename(file), await readFile(file, "utf8"));
    }
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
    await write(service, "settings.env", lines.join(""));
  }

  const nats = natsConfig((user) => passwordOf("nats", user), options.platforms);
  const roles = postgresRolesSql((user) => passwordOf("postgres", user));
  await write("nats", "nats.conf", JSON.stringify(nats, null, 2));
  await write("postgres", "password", passwordOf("postgres", "admin"));
  await write("postgres", "roles.sql", roles);
  await write("redis", "redis.conf", redisConfig(passwordOf("redis", "admin")));
  for (const name of Object.keys(options.platforms))
    await write("keys", `${name}-nats.url`, `${urlOf("nats", name)}\n`);
}
