import { setTimeout as sleep } from "node:timers/promises";
import { type ServiceProcess, type Stack, waitUntil } from "@onceward/e2e";
import { type Chance, pick } from "./chance.ts";
import type { Provider } from "./provider/server.ts";
import { longestPauseMs } from "./tools.ts";

/** A fault breaks its target and mends it again. One target suffers one fault at a time. */
type Fault = { target: string; inflict(): Promise<void> };

const maxAtOnce = 3;
const others = ["edge", "policy", "reconciler", "audit", "discovery"] as const;
const links = [
  ["invoker", "postgres"],
  ["invoker", "nats"],
  ["invoker", "redis"],
  ["reconciler", "postgres"],
  ["reconciler", "nats"],
  ["audit", "postgres"],
  ["audit", "nats"],
  ["policy", "postgres"],
  ["edge", "nats"],
] as const;

async function killAndRestart(process: ServiceProcess): Promise<void> {
  await process.kill();
  // A service refuses to start while a server is down, and a supervisor would try again.
  await waitUntil(
    "a killed service to start",
    () =>
      process.start().then(
        () => true,
        () => false,
      ),
    120_000,
  );
}

async function forAWhile(ms: number, begin: () => void, end: () => void): Promise<void> {
  begin();
  await sleep(ms);
  end();
  // Otherwise two pauses in a row would make one that is longer than the configuration allows for.
  await sleep(500);
}

function faultKinds(stack: Stack, provider: Provider): Record<string, (random: (label: string) => number) => Fault> {
  type Service = Parameters<Stack["process"]>[0];
  const onProcess = (service: Service, random: number, inflict: (process: ServiceProcess) => Promise<void>): Fault => {
    const replica = pick([0, 1], random);
    return { target: `${service} ${replica}`, inflict: () => inflict(stack.process(service, replica)) };
  };
  const pause = (ms: number) => (process: ServiceProcess) => forAWhile(ms, process.pause, process.resume);
  const onLink = ([service, server]: (typeof links)[number], how: "cut" | "dropReplies", ms: number): Fault => {
    const link = stack.link(service, server);
    return { target: `${service} to ${server}`, inflict: () => forAWhile(ms, link[how], link.restore) };
  };
  return {
    "invoker killed": (random) => onProcess("invoker", random("replica"), killAndRestart),
    "other service killed": (random) => onProcess(pick(others, random("service")), random("replica"), killAndRestart),
    "invoker paused beyond its leases": (random) => onProcess("invoker", random("replica"), pause(longestPauseMs)),
    "other service paused": (random) =>
      onProcess(pick(others, random("service")), random("replica"), pause(random("ms") * longestPauseMs)),
    "connections cut": (random) => onLink(pick(links, random("link")), "cut", random("ms") * 1000),
    "commits not acknowledged": (random) => onLink(links[0], "dropReplies", 100 + random("ms") * 500),
    "Postgres restarted": () => ({ target: "postgres", inflict: stack.servers.restartPostgres }),
    "NATS wiped": () => ({ target: "nats", inflict: stack.servers.wipeNats }),
    "Redis wiped": () => ({ target: "redis", inflict: stack.servers.wipeRedis }),
    "provider restarted": (random) => ({ target: "provider", inflict: () => provider.restart(random("ms") * 700) }),
  };
}

type Plan = { stack: Stack; provider: Provider; chance: Chance; everyMs: number; isBusy(): boolean };

/**
 * Deals faults from a shuffled deck for as long as the agent is busy, and until every kind has come up. They overlap,
 * but only a few at a time: a slow machine would otherwise never be whole again. Returns their counts.
 */
export async function inflictFaults({
  stack,
  provider,
  chance,
  everyMs,
  isBusy,
}: Plan): Promise<Record<string, number>> {
  const kinds = Object.entries(faultKinds(stack, provider));
  const counts = Object.fromEntries(kinds.map(([name]) => [name, 0]));
  const unmended = new Set<Promise<unknown>>();
  const lastOnTarget = new Map<string, Promise<void>>();

  for (let nth = 0; nth < kinds.length || isBusy(); nth++) {
    const round = Math.floor(nth / kinds.length);
    const deck = kinds.toSorted(([a], [b]) => chance("deck", round, a) - chance("deck", round, b));
    const [name, makeFault] = deck[nth % kinds.length] as (typeof kinds)[number];
    const { target, inflict } = makeFault((label) => chance("fault", nth, label));
    await sleep(everyMs * (0.5 + chance("gap", nth)));
    while (unmended.size >= maxAtOnce) await Promise.race(unmended);
    const done = (lastOnTarget.get(target) ?? Promise.resolve()).then(inflict);
    // A failure to mend is thrown below, once every other fault has been mended.
    const over: Promise<unknown> = done.catch(() => {}).then(() => unmended.delete(over));
    unmended.add(over);
    lastOnTarget.set(target, done);
    counts[name] = (counts[name] ?? 0) + 1;
  }
  await Promise.all(unmended);
  await Promise.all(lastOnTarget.values());
  return counts;
}
