import { batched, readSettings, type ServiceContext, SettingsError } from "@onceward/runtime";
import { Redis } from "ioredis";
import { z } from "zod";
import { limitsScript } from "./script.ts";
import { type BreakerChange, type Give, packSteps, type Take, type Taken } from "./steps.ts";

export type Counters = Awaited<ReturnType<typeof openCounters>>;

/** The limits that all replicas share. Whatever is waiting goes to Redis in one round trip. */
export async function openCounters({ env, log, onStop }: ServiceContext) {
  const { ONCEWARD_REDIS_URL } = readSettings(env, {
    ONCEWARD_REDIS_URL: z.string().regex(/^rediss?:\/\//, "Expected redis://:password@host:port, or rediss://"),
  });
  const redis = new Redis(ONCEWARD_REDIS_URL, {
    lazyConnect: true,
    // While Redis is away, a call is refused at once. It does not wait in a queue.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    commandTimeout: 3000,
    socketTimeout: 5000,
    retryStrategy: (attempts) => Math.min(attempts * 50, 500),
    scripts: { applySteps: { lua: limitsScript, numberOfKeys: 0 } },
  }) as Redis & { applySteps(steps: string): Promise<string> };

  let trouble: Error | undefined;
  redis.on("error", (err) => {
    if (!trouble) log.warn({ err }, "trouble with Redis: nothing is sent until it is back");
    trouble = err;
  });
  redis.on("ready", () => {
    trouble = undefined;
  });
  const apply = batched(async (steps: (Take | Give)[]) => {
    const { text, unpack } = packSteps(steps);
    return unpack(await redis.applySteps(text));
  });
  onStop(async () => {
    // Batches apply in order, so once this one is through, every slot has been given back.
    await apply({ id: "", keys: [], verdicts: [] }).catch(() => {});
    redis.disconnect();
  });
  await redis.connect().catch((error: Error) => {
    throw new SettingsError(`Cannot use Redis at ONCEWARD_REDIS_URL: ${(trouble ?? error).message}`);
  });

  return {
    take: apply as (step: Take) => Promise<Taken>,
    give: apply as (step: Give) => Promise<BreakerChange[]>,
    redis: redis as Pick<Redis, "pipeline">,
  };
}
