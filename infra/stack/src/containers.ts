import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import type { Env } from "@onceward/runtime";
import type { GenericContainer, StartedTestContainer } from "testcontainers";
import { redisConfig } from "./redis-config.ts";
import type { Server, ServerName, ServerPlan } from "./server.ts";

const images = { nats: "nats:2.12-alpine", postgres: "postgres:18-alpine", redis: "redis:8-alpine" };

const host = "127.0.0.1";
const ports = { nats: 4222, postgres: 5432, redis: 6379 };

// The Postgres image starts a temporary server first. The real one is process 1.
const readyLines = {
  nats: /Server is ready/,
  postgres: /\[1\] LOG: +database system is ready to accept connections/,
  redis: /Ready to accept connections/,
};

const configure: Record<ServerName, (container: GenericContainer, plan: ServerPlan) => GenericContainer> = {
  nats: (container, { config }) =>
    container
      .withCopyContentToContainer([{ content: JSON.stringify(config), target: "/nats.conf" }])
      .withCommand(["--config", "/nats.conf", "--jetstream", "--store_dir", "/data"]),
  postgres: (container, { password }) =>
    container
      .withEnvironment({ POSTGRES_PASSWORD: password, PGDATA: "/data/cluster" })
      .withCommand(["postgres", "-c", "max_connections=200"]),
  redis: (container, { password }) =>
    container
      .withCopyContentToContainer([{ content: redisConfig(password), target: "/redis.conf" }])
      .withCommand(["redis-server", "/redis.conf"]),
};

/** The `docker` client is often installed without an engine, so only an answer counts. */
export async function dockerAnswers(env: Env): Promise<boolean> {
  const sockets = [
    "/var/run/docker.sock",
    join(homedir(), ".docker/run/docker.sock"),
    join(env.XDG_RUNTIME_DIR ?? "/run", "docker.sock"),
  ];
  // An engine on another machine could not mount the data directory.
  if (env.DOCKER_HOST && !env.DOCKER_HOST.startsWith("unix:")) return false;
  // Loading testcontainers takes about a second, which a machine without any engine need not spend.
  if (!env.DOCKER_HOST && !sockets.some(existsSync)) return false;
  const { getContainerRuntimeClient } = await import("testcontainers");
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

export function containerServer(name: ServerName, plan: ServerPlan): Server {
  const dataDirectory = join(plan.directory, "data");
  let started: StartedTestContainer | undefined;

  async function start(): Promise<void> {
    if (started) return;
    const { GenericContainer, getContainerRuntimeClient, Wait } = await import("testcontainers");
    // After kill -9 the previous container may still run, and two servers must never share one folder.
    const containerName = `onceward-${name}-${createHash("sha256").update(dataDirectory).digest("hex").slice(0, 12)}`;
    const previous = (await getContainerRuntimeClient()).container.getById(containerName);
    await previous.remove({ force: true }).catch((error) => {
      if (error.statusCode !== 404) throw error;
    });

    // The library has no option for this, and would publish the port on every interface.
    class LoopbackContainer extends GenericContainer {
      protected override async beforeContainerCreated(): Promise<void> {
        this.hostConfig.PortBindings = { [`${ports[name]}/tcp`]: [{ HostIp: host, HostPort: String(plan.port) }] };
      }
    }
    const { uid, gid } = userInfo();
    await mkdir(dataDirectory, { recursive: true });
    const container = new LoopbackContainer(images[name])
      .withName(containerName)
      .withUser(`${uid}:${gid}`)
      .withBindMounts([{ source: dataDirectory, target: "/data" }])
      .withExposedPorts({ container: ports[name], host: plan.port })
      .withWaitStrategy(Wait.forLogMessage(readyLines[name]));
    started = await configure[name](container, plan).start();
  }

  async function stop({ abruptly = false } = {}): Promise<void> {
    await started?.stop({ timeout: abruptly ? 0 : 30_000 });
    started = undefined;
  }

  async function wipe(): Promise<void> {
    await stop({ abruptly: true });
    await rm(dataDirectory, { recursive: true, force: true });
    await start();
  }

  return { host, port: plan.port, start, stop, wipe };
}
