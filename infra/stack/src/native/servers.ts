import type { Env } from "@onceward/runtime";
import type { Server, ServerName, ServerPlan } from "../server.ts";
import { ensurePrograms, findProgram } from "./find-programs.ts";
import { nativeNats } from "./nats.ts";
import { nativePostgres } from "./postgres.ts";
import { nativeRedis } from "./redis.ts";

const programs = { nats: "nats-server", postgres: "postgres", redis: "redis-server" } as const;
const makers = { nats: nativeNats, postgres: nativePostgres, redis: nativeRedis };

/** Installs what is missing, and returns the maker of these servers. */
export async function prepareNative(names: ServerName[], env: Env) {
  await ensurePrograms(
    names.map((name) => programs[name]),
    env,
  );
  return (name: ServerName, plan: ServerPlan): Server => makers[name](findProgram(programs[name], env) as string, plan);
}
