import { createHmac, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type ServiceName, serviceNames } from "@onceward/contracts";
import type { Env } from "@onceward/runtime";
import { writeSecretFile } from "./secrets.ts";
import { type ServerName, serverNames } from "./server.ts";

type PasswordOf = (server: ServerName, user: string) => string;

export const clientsOf: Record<ServerName, readonly ServiceName[]> = {
  nats: serviceNames,
  postgres: serviceNames.filter((service) => service !== "edge"),
  redis: ["invoker"],
};

/** Every password follows from one random seed in `directory`, and none reveals another. None needs quoting. */
export async function readPasswords(directory: string): Promise<PasswordOf> {
  const file = join(directory, "servers.key");
  if (!existsSync(file)) await writeSecretFile(file, randomBytes(32).toString("hex"));
  const seed = (await readFile(file, "utf8")).trim();
  return (server, user) => `p${createHmac("sha256", seed).update(`${server}:${user}`).digest("hex").slice(0, 40)}`;
}

/** Without a user, the administrator's URL. NATS has no administrator, and Redis no other user. */
export function serverUrl(server: ServerName, address: string, passwordOf: PasswordOf, user = "admin"): string {
  if (server === "redis") return `redis://:${passwordOf(server, "admin")}@${address}`;
  if (server === "nats") return `nats://${user}:${passwordOf(server, user)}@${address}`;
  const role = user === "admin" ? "postgres" : `onceward_${user}`;
  return `postgres://${role}:${passwordOf(server, user)}@${address}/postgres`;
}

export const urlSetting = (...words: string[]) => ["ONCEWARD", ...words, "URL"].join("_").toUpperCase();

/** A service's settings for the servers that it uses. */
export function urlSettings(service: ServiceName, urlOf: (server: ServerName) => string | undefined): Env {
  const used = serverNames.filter((server) => clientsOf[server].includes(service));
  return Object.fromEntries(used.map((server) => [urlSetting(server), urlOf(server)]));
}
