import { readFileSync } from "node:fs";
import { gatewayCallers, type Tenant } from "./callers.ts";
import { startGateway } from "./gateway.ts";
import { type Caller, repeat, runRound } from "./load.ts";
import { printTable } from "./report.ts";

const tickMicroseconds = 10_000;
const parts = {
  "run invoker": "invoker",
  postgres: "Postgres",
  "run edge": "edge",
  "nats-server": "NATS",
  "run policy": "policy",
  "run audit": "audit",
  "redis-server": "Redis",
  "provider.js": "provider",
};

/** Adds up the CPU time of a process and all that it started, by the part of the system that each is. */
function cpuByPart(pid = process.pid, sums = new Map<string, number>()): Map<string, number> {
  const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  try {
    const command = read("cmdline").replaceAll("\0", " ");
    const [, part = "the rest"] = Object.entries(parts).find(([sign]) => command.includes(sign)) ?? [];
    // Its own user and system time, then that of its children which have ended.
    const ticks = (read("stat").split(") ")[1] ?? "").split(" ").slice(11, 15);
    const name = pid === process.pid ? "callers" : part;
    sums.set(
      name,
      ticks.reduce((sum, each) => sum + Number(each) * tickMicroseconds, sums.get(name) ?? 0),
    );
    for (const child of read(`task/${pid}/children`).split(" ").filter(Boolean)) cpuByPart(Number(child), sums);
  } catch {
    // It ended meanwhile, and now counts with its parent.
  }
  return sums;
}

/** Where the CPU time of a call goes. */
export async function profile({ organisations }: { organisations: number }): Promise<void> {
  const gateway = await startGateway();
  const tenants: Tenant[] = [];
  await repeat(organisations, 4, async (index) => {
    const org = `org-${index}`;
    tenants.push({ org, key: await gateway.addOrganisation(org) });
  });
  const { httpRead, httpWrite } = gatewayCallers(gateway, tenants);
  const names = [...Object.values(parts), "callers", "the rest"];

  async function measure(call: Caller, callers: number): Promise<number[]> {
    const before = cpuByPart();
    const { calls } = await runRound(call, { callers, seconds: 6, settle: gateway.auditCaughtUp });
    const after = cpuByPart();
    return names.map((name) => Math.round(((after.get(name) ?? 0) - (before.get(name) ?? 0)) / calls));
  }

  const rows: (string | number)[][] = [];
  for (const [kind, call] of Object.entries({ Write: httpWrite, Read: httpRead })) {
    await runRound(call, { callers: 64, seconds: 12 });
    for (const callers of [64, 1]) rows.push([`${kind}, ${callers} at once`, ...(await measure(call, callers))]);
  }
  printTable(["CPU µs a call", ...names], rows);
  await gateway.stop();
}
