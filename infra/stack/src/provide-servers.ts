import { mkdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { ServiceName } from "@onceward/contracts";
import { type Env, SettingsError } from "@onceward/runtime";
import { containerServer, dockerAnswers } from "./containers.ts";
import { prepareNative } from "./native/servers.ts";
import { everyOrganisation, natsConfig, type Platforms } from "./nats-config.ts";
import { freePort } from "./ports.ts";
import { createPostgresRoles } from "./postgres-roles.ts";
import { writeSecretFile } from "./secrets.ts";
import { type Server, type ServerName, serverNames } from "./server.ts";
import { clientsOf, readPasswords, serverUrl, urlSetting, urlSettings } from "./users.ts";

type ServerOptions = {
  dataDirectory: string;
  env: Env;
  platforms?: Platforms;
  /** Called if a server ends without being asked to. */
  onCrash(error: Error): void;
};

/** ONCEWARD_AUDIT_POSTGRES_URL, say, comes before ONCEWARD_POSTGRES_URL. */
const givenUrl = (env: Env, server: ServerName, service: ServiceName) =>
  env[urlSetting(service, server)] || env[urlSetting(server)];

/** A directory stays with the kind that it began with, because the other could not read its data. */
async function chooseMaker(directory: string, needed: ServerName[], env: Env) {
  if (env.ONCEWARD_SERVERS && !["native", "containers"].includes(env.ONCEWARD_SERVERS)) {
    throw new SettingsError("ONCEWARD_SERVERS: expected native or containers");
  }
  const kindFile = join(directory, "servers.kind");
  const kind =
    (await readFile(kindFile, "utf8").catch(() => env.ONCEWARD_SERVERS)) ||
    ((await dockerAnswers(env)) ? "containers" : "native");
  const maker = kind === "containers" ? containerServer : await prepareNative(needed, env);
  await writeSecretFile(kindFile, kind);
  return maker;
}

/** The same port as last time where it is free, so that a platform's NATS URL stays valid. */
async function choosePort(directory: string): Promise<number> {
  const file = join(directory, "port");
  const port = await freePort(Number(await readFile(file, "utf8").catch(() => 0)));
  await writeSecretFile(file, String(port));
  return port;
}

/**
 * Provides NATS, Postgres and Redis: each from its URL in the environment, else in a container if a Docker engine
 * answers, else as a native program. Those that it starts keep their data in `dataDirectory`.
 */
export async function provideServers({ dataDirectory, env, platforms = everyOrganisation, onCrash }: ServerOptions) {
  await mkdir(dataDirectory, { recursive: true, mode: 0o700 });
  const passwordOf = await readPasswords(dataDirectory);
  const needed = serverNames.filter((name) => !clientsOf[name].every((service) => givenUrl(env, name, service)));
  const started: Partial<Record<ServerName, Server>> = {};

  function urlOf(name: ServerName, user?: string): string | undefined {
    const server = started[name];
    return server && serverUrl(name, `${server.host}:${server.port}`, passwordOf, user);
  }

  const stop = async (options?: { abruptly: boolean }) =>
    void (await Promise.all(Object.values(started).map((server) => server.stop(options))));

  async function startNeeded(): Promise<void> {
    const make = await chooseMaker(dataDirectory, needed, env);
    const config = natsConfig((user) => passwordOf("nats", user), platforms);
    for (const name of needed) {
      const directory = resolve(dataDirectory, name);
      await mkdir(directory, { recursive: true, mode: 0o700 });
      const port = await choosePort(directory);
      started[name] = make(name, { directory, port, password: passwordOf(name, "admin"), config, onCrash });
    }
    const starts = Object.values(started).map((server) => server.start());
    // All must have settled before any failure is acted on, or a slow one would be left running.
    await Promise.allSettled(starts);
    await Promise.all(starts);
    const adminUrl = urlOf("postgres");
    if (adminUrl) await createPostgresRoles(adminUrl, (user) => passwordOf("postgres", user));
  }

  try {
    if (needed.length > 0) await startNeeded();
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    /** The servers that were not given by URL. */
    started,
    urlOf,
    /** The settings with which a service reaches the servers that it uses, as its own user. */
    settingsFor(service: ServiceName): Env {
      return urlSettings(service, (name) => givenUrl(env, name, service) || urlOf(name, service));
    },
    stop,
  };
}
