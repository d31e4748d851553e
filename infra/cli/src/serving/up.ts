import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { startService } from "@onceward/runtime";
import { ensureKeys, lockDirectory, provideServers, writeSecretFile } from "@onceward/stack";
import { type Lifetime, withLifetime } from "./lifetime.ts";
import { loadService } from "./load-service.ts";

export type UpOptions = { data: string; port: number; allowEgress?: string[] };

// Each starts after those that it asks, and stops before them. The edge is last, so /readyz speaks for all.
const startOrder = ["audit", "policy", "invoker", "discovery", "reconciler", "edge"] as const;

export async function startEverything({ data, port, allowEgress = [] }: UpOptions, { onStop, fail }: Lifetime) {
  const dataDirectory = resolve(data);
  await mkdir(dataDirectory, { recursive: true, mode: 0o700 });
  onStop(await lockDirectory(dataDirectory));
  const env = {
    ...process.env,
    ...(await ensureKeys(dataDirectory, process.env)),
    ONCEWARD_PORT: String(port),
    ONCEWARD_PUBLIC_URL: process.env.ONCEWARD_PUBLIC_URL || `http://127.0.0.1:${port}`,
    ONCEWARD_ALLOW_EGRESS: [process.env.ONCEWARD_ALLOW_EGRESS, ...allowEgress].filter(Boolean).join(","),
  };

  const [servers, services] = await Promise.all([
    provideServers({ dataDirectory, env, onCrash: fail }),
    Promise.all(startOrder.map((name) => loadService[name]())),
  ]);
  onStop(servers.stop);
  const platformUrl = servers.urlOf("nats", "platform");
  if (platformUrl) await writeSecretFile(resolve(dataDirectory, "platform-nats.url"), `${platformUrl}\n`);

  for (const service of services) {
    const running = await startService(service, { ...env, ...servers.settingsFor(service.name) });
    onStop(running.stop);
  }
  return { url: env.ONCEWARD_PUBLIC_URL, operatorKeyFile: env.ONCEWARD_OPERATOR_KEY_FILE };
}

export function up(options: UpOptions): Promise<void> {
  return withLifetime(async (lifetime) => {
    const { url, operatorKeyFile } = await startEverything(options, lifetime);
    console.log(`Onceward is ready at ${url}\nSign in with the operator's key, which is in ${operatorKeyFile}`);
    await lifetime.stopRequested;
  });
}
