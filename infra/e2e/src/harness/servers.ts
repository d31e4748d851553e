import { execFile } from "node:child_process";
import { readFile, rm } from "node:fs/promises";
import { promisify } from "node:util";
import type { ServiceName } from "@onceward/contracts";
import type { Env } from "@onceward/runtime";
import { ensureKeys, everyOrganisation, type Platforms, provideServers, type ServerName } from "@onceward/stack";
import pg from "pg";
import { oncePerRun } from "./once-per-run.ts";
import { scratchDirectory } from "./scratch.ts";

export type TestServers = Awaited<ReturnType<typeof startServers>>;

const harmless = /^ONCEWARD_(SERVERS|PROGRAM_PATH|LOG_LEVEL)$/;

/** Tests kill and wipe what they use, so they never inherit the address of a developer's own servers or accounts. */
export const cleanEnv: Env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => harmless.test(name) || !/^(ONCEWARD|OTEL|AWS)_/.test(name)),
);

const onCrash = (error: Error) => console.error(error.message);

/** Copying a new Postgres cluster is several times quicker than making one. */
async function newDataDirectory(): Promise<string> {
  const template = await oncePerRun("servers", async (dataDirectory) => {
    const servers = await provideServers({ dataDirectory, env: cleanEnv, onCrash });
    await servers.stop();
    for (const name of Object.keys(servers.started)) await rm(`${dataDirectory}/${name}/port`);
  });
  const directory = scratchDirectory();
  await promisify(execFile)("cp", ["-a", `${template}/.`, directory]);
  return directory;
}

/** NATS, Postgres and Redis alone, for a test that calls `startService(service, servers.env(name))` itself. */
export async function startServers({ platforms }: { platforms?: Platforms } = {}) {
  const dataDirectory = await newDataDirectory();
  const keys = await ensureKeys(dataDirectory, {});
  const servers = await provideServers({
    dataDirectory,
    env: cleanEnv,
    platforms: { ...everyOrganisation, ...platforms },
    onCrash,
  });
  const { nats, postgres, redis } = servers.started as Required<typeof servers.started>;
  const urlOf = (name: ServerName, user?: string) => servers.urlOf(name, user) as string;
  const pool = new pg.Pool({ connectionString: urlOf("postgres"), max: 4 }).on("error", () => {});

  return {
    dataDirectory,
    operatorKey: (await readFile(keys.ONCEWARD_OPERATOR_KEY_FILE, "utf8")).trim(),
    /** Postgres as its superuser, and NATS as a platform that may act for every organisation. */
    urls: { nats: urlOf("nats", "platform"), postgres: urlOf("postgres"), redis: urlOf("redis") },
    /** NATS as a service, or as one of `platforms`. */
    natsUrl: (user: string) => urlOf("nats", user),
    env: (service: ServiceName): Env => ({
      ONCEWARD_LOG_LEVEL: cleanEnv.ONCEWARD_LOG_LEVEL ?? "warn",
      ...keys,
      ...servers.settingsFor(service),
    }),
    /** Runs as the superuser. Name the schema: `select * from invoker.outbox`. */
    sql: async (text: string, values?: unknown[]) => (await pool.query(text, values)).rows,
    nats,
    postgres,
    redis,
    /** Without a checkpoint, so that it has to recover as after a crash. */
    async restartPostgres(): Promise<void> {
      await postgres.stop({ abruptly: true });
      await postgres.start();
    },
    wipeNats: nats.wipe,
    wipeRedis: redis.wipe,
    async stop(): Promise<void> {
      await pool.end();
      await servers.stop({ abruptly: true });
      await rm(dataDirectory, { recursive: true, force: true });
    },
  };
}
