import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ServiceName, serviceNames } from "@onceward/contracts";
import { scratchDirectory } from "@onceward/e2e";
import { findProgram, freePort, natsConfig, startProgram, waitUntil } from "@onceward/stack";
import { gatewayCallers, writeCall } from "./callers.ts";
import { startGateway } from "./gateway.ts";
import { repeat } from "./load.ts";
import { printTable, progress } from "./report.ts";

const callers = 16;
const betweenFaultsMs = 3000;

async function startNatsCluster() {
  const program = findProgram("nats-server", process.env);
  const password = crypto.randomUUID();
  const ports = await Promise.all([0, 1, 2].map(async () => ({ client: await freePort(), route: await freePort() })));
  const routes = ports.map(({ route }) => `nats://127.0.0.1:${route}`);
  const nodes = await Promise.all(
    ports.map(async ({ client, route }, index) => {
      const directory = scratchDirectory();
      const file = join(directory, "nats.conf");
      const own = { server_name: `node-${index}`, listen: `127.0.0.1:${client}`, jetstream: { store_dir: directory } };
      const cluster = { name: "onceward", listen: `127.0.0.1:${route}`, routes };
      await writeFile(file, JSON.stringify({ ...natsConfig(() => password, {}), ...own, cluster }, null, 2));
      return startProgram(program as string, ["--config", file]);
    }),
  );
  await waitUntil("a JetStream leader", () => nodes.some((node) => node.output().includes("metadata leader")));
  const urlOf = (service: ServiceName) =>
    ports.map(({ client }) => `nats://${service}:${password}@127.0.0.1:${client}`).join(",");
  return { nodes, urlOf };
}

/** Two replicas of each service on three NATS nodes, under load, while each process restarts and then a node dies. */
export async function cluster(): Promise<void> {
  const [gateway, nats] = await Promise.all([startGateway({ replicas: 2 }), startNatsCluster()]);
  const { stack } = gateway;
  const onCluster = (service: ServiceName) => ({ ONCEWARD_NATS_URL: nats.urlOf(service) });
  const processes = serviceNames.flatMap((service) =>
    [0, 1].map((replica) => ({ service, process: stack.process(service, replica) })),
  );
  for (const { service, process } of processes) await process.restart(onCluster(service));
  await stack.servers.nats.stop();
  const { post } = gatewayCallers(gateway, [{ org: "bench", key: await gateway.addOrganisation("bench") }]);

  const phases: (string | number)[][] = [];
  let tally = { writes: 0, repeats: 0, unknown: 0 };
  let writes = 0;
  let running = true;

  /** As a platform does: the same call again, until there is an outcome. */
  async function write(): Promise<void> {
    const call = writeCall();
    for (let tries = 0; tries < 600; tries++, await sleep(100)) {
      const { text } = await post(call).catch(() => ({ text: "" }));
      if (text.includes('"confirmed_success"')) {
        writes++;
        tally.writes++;
        return;
      }
      tally[text.includes('"state":"unknown"') ? "unknown" : "repeats"]++;
    }
    throw new Error("A write never got an outcome.");
  }

  async function phase(name: string, disturb: () => Promise<unknown>): Promise<void> {
    progress(name);
    tally = { writes: 0, repeats: 0, unknown: 0 };
    await disturb();
    phases.push([name, tally.writes, tally.repeats, tally.unknown]);
  }

  const load = repeat(callers, callers, async () => {
    while (running) await write();
  });
  await phase("Undisturbed", () => sleep(10_000));
  const shares = await Promise.all(
    processes.map(async ({ service, process }) => [service, await gateway.cpuSeconds(process.pid())]),
  );
  await phase("Each process restarted in turn", async () => {
    for (const { service, process } of processes) {
      await process.stop();
      await process.start(onCluster(service));
      await sleep(betweenFaultsMs);
    }
  });
  await phase("One NATS node killed", async () => {
    await nats.nodes[0]?.stop("SIGKILL");
    await sleep(25_000);
  });
  running = false;
  await load;
  await gateway.auditCaughtUp();

  printTable(["Replica", "CPU seconds while undisturbed"], shares);
  printTable(["Phase", "Writes", "Calls repeated", "Answers of unknown"], phases);
  const recorded = await gateway.operationsInTrail();
  const { effects } = await gateway.provider.control();
  const { state } = await stack.api.verifyTrail({ org: "bench" });
  console.log(`${writes} writes, ${effects} effects, ${recorded} operations in the trail, which is ${state}.`);
  if (effects !== writes || recorded !== writes) process.exitCode = 1;
  await Promise.all([gateway.stop(), ...nats.nodes.map((node) => node.stop())]);
}
