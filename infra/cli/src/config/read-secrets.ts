import { resolve } from "node:path";
import { type Config, type FoundSecret, type Issue, type Secret, secretsOf, withSecrets } from "@onceward/contracts";
import { readText } from "./read-text.ts";

/** Puts the value in the place of each `{ env }` and `{ file }`. Files are found from `folder`. */
export async function readSecrets(config: Config, folder: string): Promise<{ config: Config; issues: Issue[] }> {
  const issues: Issue[] = [];
  const connections: Config["connections"] = {};
  for (const [name, connection] of Object.entries(config.connections)) {
    const secrets: FoundSecret[] = [];
    for (const { path, value } of secretsOf(connection)) {
      const read = await readSecret(value, folder);
      if ("value" in read) secrets.push({ path, value: read.value });
      else issues.push({ path: ["connections", name, ...path], message: read.fault });
    }
    connections[name] = withSecrets(connection, secrets);
  }
  return { config: { ...config, connections }, issues };
}

async function readSecret(secret: Secret, folder: string): Promise<{ value: Secret } | { fault: string }> {
  if (typeof secret === "string" || "sealed" in secret) return { value: secret };
  const text = "env" in secret ? process.env[secret.env] : await readText(resolve(folder, secret.file)).catch(() => "");
  // Editors and shells leave a line break at the end, which is no part of a token.
  const value = typeof text === "string" && text.replace(/[\r\n]+$/, "");
  if (value) return { value };
  return {
    fault:
      "env" in secret
        ? `The environment variable ${secret.env} is not set`
        : `${secret.file} is empty or cannot be read`,
  };
}
