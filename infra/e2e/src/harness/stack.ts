import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createApi } from "@onceward/client";
import { type ServiceName, serviceNames } from "@onceward/contracts";
import type { Env } from "@onceward/runtime";
import { freePort, type Platforms, type ServerName } from "@onceward/stack";
import type { Plugin } from "esbuild";
import { startProxy, type TcpProxy } from "./proxy.ts";
import { type CommandOptions, runCommand } from "./run-command.ts";
import { scratchDirectory } from "./scratch.ts";
import { cleanEnv, startServers } from "./servers.ts";
import { type ServiceProcess, serviceProcess } from "./service-process.ts";
import { testBundle } from "./test-bundle.ts";

export type StackOptions = {
  /** Each service in a process of its own. Otherwise all share one, as under `onceward up`. */
  split?: boolean;
  /** Implies `split`. A number holds for every service. */
  replicas?: number | Partial<Record<ServiceName, number>>;
  /** URLs or HOST:PORT of the test's own providers. */
  allowEgress?: string[];
  /** Added to every service's settings. */
  env?: Env;
  /** The services whose connections to the servers pass through a proxy, for `link`. */
  proxied?: boolean | ServiceName[];
  platforms?: Platforms;
  plugins?: Plugin[];
  /** Builds the console too, for a test that opens it. */
  console?: boolean;
};

export type Stack = Awaited<ReturnType<typeof startStack>>;

const serverSetting = /^ONCEWARD_(NATS|POSTGRES|REDIS)_URL$/;
const startOrder: ServiceName[][] = [["audit", "policy"], ["invoker"], ["discovery", "reconciler", "edge"]];

const hostAndPort = (address: string) => (address.includes("://") ? new URL(address).host : address);

/** Runs the real CLI bundle on real servers. Set ONCEWARD_TEST_LOGS=1 to watch its logs. */
export async function startStack(options: StackOptions = {}) {
  const { replicas, proxied, split = replicas !== undefined } = options;
  const port = options.env?.ONCEWARD_PORT ?? (await freePort());
  const [bundle, servers] = await Promise.all([testBundle(options), startServers(options)]);
  const url = `http://127.0.0.1:${port}`;
  const shared = {
    ONCEWARD_LOG_LEVEL: cleanEnv.ONCEWARD_LOG_LEVEL ?? "info",
    ONCEWARD_PORT: String(port),
    ONCEWARD_PUBLIC_URL: url,
    ONCEWARD_ALLOW_EGRESS: options.allowEgress?.map(hostAndPort).join(","),
    ...options.env,
  };
  const links = new Map<string, TcpProxy>();
  const processes: ServiceProcess[] = [];
  const edgeUrls = [url];
  let logs = "";

  function env(service: ServiceName): Env {
    const own = Object.entries(servers.env(service));
    const routed = own.map(([name, value]) => [name, links.get(`${service} ${name}`)?.url ?? value]);
    return { ...Object.fromEntries(routed), ...shared };
  }

  const serverSettings = (service: ServiceName) =>
    Object.entries(env(service)).filter(([name]) => serverSetting.test(name));

  function log(text: string): void {
    logs += text;
    if (process.env.ONCEWARD_TEST_LOGS) process.stderr.write(text);
  }

  function add(args: string[], services: readonly ServiceName[], settings: Env): Promise<void> {
    const added = serviceProcess({ bundle, args, services, env: { ...cleanEnv, ...settings }, log });
    processes.push(added);
    return added.start();
  }

  function startTogether(): Promise<void> {
    const urls = serviceNames.flatMap((service) =>
      serverSettings(service).map(([name, value]) => [name.replace("_", `_${service.toUpperCase()}_`), value]),
    );
    const args = ["up", "--data", servers.dataDirectory, "--port", String(port)];
    return add(args, serviceNames, { ...Object.fromEntries(urls), ...shared });
  }

  async function startReplicas(service: ServiceName): Promise<void> {
    const count = typeof replicas === "number" ? replicas : (replicas?.[service] ?? 1);
    while (service === "edge" && edgeUrls.length < count) edgeUrls.push(`http://127.0.0.1:${await freePort()}`);
    const starts = Array.from({ length: count }, (_, replica) => {
      const ownPort = service === "edge" && { ONCEWARD_PORT: new URL(edgeUrls[replica] as string).port };
      return add(["run", service], [service], { ...env(service), ...ownPort });
    });
    await Promise.all(starts);
  }

  async function stop(): Promise<void> {
    await Promise.all(processes.map((each) => each.kill()));
    for (const link of links.values()) link.close();
    await servers.stop();
  }

  /** Runs `onceward ARGS` as the operator. */
  function cli(args: string[], { env: extraEnv, ...rest }: CommandOptions = {}) {
    const env = { ...cleanEnv, ONCEWARD_URL: url, ONCEWARD_KEY: servers.operatorKey, ...extraEnv };
    return runCommand(process.execPath, [bundle, ...args], { ...rest, env });
  }

  try {
    for (const service of proxied === true ? serviceNames : proxied || []) {
      for (const [name, target] of serverSettings(service)) {
        links.set(`${service} ${name}`, await startProxy(target as string));
      }
    }
    if (split) for (const group of startOrder) await Promise.all(group.map(startReplicas));
    else await startTogether();
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    url,
    /** One for each replica of the edge. */
    edgeUrls,
    bundle,
    operatorKey: servers.operatorKey,
    api: createApi({ url, key: servers.operatorKey }),
    servers,
    env,
    cli,
    /** Runs `onceward apply` on a configuration or its YAML text, and throws what it printed if it fails. */
    async apply(config: object | string, extraEnv?: Env) {
      const file = join(scratchDirectory(), "config.yaml");
      await writeFile(file, typeof config === "string" ? config : JSON.stringify(config, null, 2));
      const result = await cli(["apply", "-f", file], { env: extraEnv });
      if (result.code !== 0) throw new Error(`onceward apply failed:\n${result.stderr}${result.stdout}`);
      return result;
    },
    /** Everything that every process has printed so far. */
    logs: () => logs,
    processes,
    /** The process that runs this service. Unless the stack is split, it runs all the others too. */
    process(service: ServiceName, replica = 0): ServiceProcess {
      const found = processes.filter(({ services }) => services.includes(service))[replica];
      if (!found) throw new Error(`There is no replica ${replica} of ${service}.`);
      return found;
    },
    /** The proxy between all replicas of a service and one server. */
    link(service: ServiceName, server: ServerName): TcpProxy {
      const found = links.get(`${service} ONCEWARD_${server.toUpperCase()}_URL`);
      if (!found) throw new Error(`${service} is not in \`proxied\`, or does not use ${server}.`);
      return found;
    },
    stop,
  };
}
