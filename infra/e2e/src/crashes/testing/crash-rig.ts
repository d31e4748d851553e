import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startBank } from "@onceward/demo-bank";
import { expect } from "vitest";
import { scratchDirectory, startStack } from "../../harness/index.ts";
import { organisation } from "../../writes/testing/organisation.ts";
import { startPayouts } from "../../writes/testing/payouts.ts";
import { startHalfway } from "./halfway.ts";

export type Fault = "kill" | "pause" | "cut";

// With a timeout of 1 s a lease lasts 6 s. Here the passing of time is the fault, so it is slept through.
const beyondTheLeaseMs = 7000;

/** Two invokers and one of everything else, each in its own process, able to freeze at any crash point. */
export async function startRig() {
  const directory = scratchDirectory();
  const [server, payouts] = await Promise.all([startBank(), startPayouts()]);
  const halfway = await startHalfway(server.url);
  const stack = await startStack({
    allowEgress: [server.url, payouts.url, halfway.origin],
    replicas: { invoker: 2 },
    proxied: true,
    env: { ONCEWARD_TEST_CRASH_POINTS: directory },
  });

  /** Resolves once a process has frozen at the point, with that process and what `start` returned. */
  async function freezeAt(point: string, start: () => unknown = () => {}) {
    const reached = join(directory, `${point}.reached`);
    await rm(reached, { force: true });
    await writeFile(join(directory, point), "");
    const reply = Promise.resolve(start()).catch((problem) => ({ problem }));
    const pid = () => readFile(reached, "utf8").then(Number, () => 0);
    await expect.poll(pid, { interval: 10 }).toBeGreaterThan(0);
    const id = await pid();
    return { frozen: stack.processes.find((process) => process.pid() === id), reply };
  }

  /** Does one of the three things to a process that is frozen, and has it running again afterwards. */
  async function inflict(fault: Fault, process): Promise<void> {
    if (fault === "kill") return process.restart();
    if (fault === "pause") await sleep(beyondTheLeaseMs);
    else {
      const [service] = process.services;
      for (const server of ["nats", "postgres", "redis"]) {
        if (stack.env(service)[`ONCEWARD_${server.toUpperCase()}_URL`]) stack.link(service, server).reset();
      }
    }
    process.resume();
  }

  /** An organisation whose tools time out after a second. */
  function open(edit = () => {}) {
    return organisation(stack, server, (tools, config) => {
      for (const tool of Object.values(tools)) tool.timeout = "1s";
      edit(tools, config);
    });
  }

  return {
    stack,
    payouts,
    halfway,
    freezeAt,
    inflict,
    open,
    /** Leaves no point armed and no process frozen, whatever the last test did. */
    async reset(): Promise<void> {
      await rm(directory, { recursive: true });
      await mkdir(directory);
      for (const process of stack.processes) process.resume();
      await Promise.all(stack.processes.map((process) => process.start()));
    },
    stop: () => Promise.all([stack.stop(), server.close(), payouts.close(), halfway.close()]),
  };
}

/** Asks until some replica answers. One may be frozen and take requests without a word, so several go at once. */
export async function persistently(ask: () => Promise<unknown>) {
  const once = () =>
    ask().catch((problem) => (problem.status >= 500 || !problem.status ? Promise.reject(problem) : { problem }));
  let answer: unknown;
  await expect
    .poll(async () => (answer = await Promise.any(Array.from({ length: 6 }, once)).catch(() => {})))
    .toBeDefined();
  return answer;
}
