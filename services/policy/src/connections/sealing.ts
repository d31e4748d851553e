import { createHmac } from "node:crypto";
import { readFile } from "node:fs/promises";
import {
  type Connection,
  type FoundSecret,
  type SealedSecret,
  secretOrigin,
  secretsOf,
  withSecrets,
} from "@onceward/contracts";
import { type Env, newId, readSettings } from "@onceward/runtime";
import type { Sealer } from "@onceward/vault";
import { z } from "zod";
import { checkConnection } from "../checks/check-connection.ts";
import { below, error, type Finding } from "../checks/finding.ts";
import { isSame } from "../configuration/diff.ts";
import type { Snapshot, StoredConnection } from "../snapshot/snapshot.ts";

/** The connection as it would be stored. That is the current version itself, if nothing differs. */
export type SealConnection = (
  snapshot: Snapshot,
  name: string,
  config: Connection,
) => Promise<{ connection: StoredConnection; findings: Finding[] }>;

export async function openSealing(env: Env, sealer: Sealer): Promise<SealConnection> {
  // Keyed with something outside the database, so that a dump of it cannot be used to test guesses at a password.
  const { ONCEWARD_OPERATOR_KEY_FILE } = readSettings(env, { ONCEWARD_OPERATOR_KEY_FILE: z.string() });
  const digestKey = await readFile(ONCEWARD_OPERATOR_KEY_FILE);

  return async ({ org, connections }, name, given) => {
    const current = connections.get(name);
    const found = secretsOf(given);
    const config = withSecrets(
      given,
      found.map(({ path }) => ({ path, value: { sealed: true } })),
    );
    const binding = { org, connection: name, origin: secretOrigin(config) };
    const findings = [...checkConnection(config)];
    const secrets: Record<string, SealedSecret> = {};
    const secretDigests: Record<string, string> = {};

    for (const secret of found) {
      const key = secret.path.join(".");
      const stored = current && secretOrigin(current.config) === binding.origin ? current.secrets[key] : undefined;
      const storedDigest = current?.secretDigests[key] ?? "";
      if (typeof secret.value === "string") {
        const digest = createHmac("sha256", digestKey)
          .update(JSON.stringify([binding, secret.value]))
          .digest("base64url");
        const sealed = await sealer.seal(secret.value, binding);
        secrets[key] = digest === storedDigest && stored?.masterKeyId === sealed.masterKeyId ? stored : sealed;
        secretDigests[key] = digest;
      } else if ("sealed" in secret.value && stored) {
        secrets[key] = stored;
        secretDigests[key] = storedDigest;
      } else findings.push(error(secret.path, whyUnusable(secret, current?.secrets[key] !== undefined)));
    }

    const unchanged = current && isSame([current.config, current.secrets], [config, secrets]);
    const changedAt = new Date().toISOString();
    return {
      connection: unchanged ? current : { id: newId(), org, name, config, secrets, secretDigests, changedAt },
      findings: below(["connections", name], findings),
    };
  };
}

function whyUnusable({ value }: FoundSecret, wasStored: boolean): string {
  if (typeof value === "object" && !("sealed" in value)) return "Only the CLI reads `env` and `file`. Send the value";
  const cause = wasStored
    ? "The stored secret is void, because it would go to a new origin"
    : "No secret is stored here";
  return `${cause}. Supply it with { env: NAME } or { file: PATH }`;
}
