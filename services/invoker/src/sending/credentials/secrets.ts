import {
  type ConnectionVersion,
  type SealedSecret,
  type SecretBinding,
  secretOrigin,
  serviceActor,
} from "@onceward/contracts";
import { NotSentError } from "@onceward/egress";
import type { Outbox } from "@onceward/runtime";
import { type Vault, VaultError } from "@onceward/vault";
import { LRUCache } from "lru-cache";
import type { Connections } from "../connections.ts";

export type Secrets = ReturnType<typeof openSecrets>;

/** How long a plaintext is kept before the vault is asked again, and the trail told again. */
export const unsealedForMs = 5 * 60_000;

export const bindingOf = ({ org, name, config }: ConnectionVersion): SecretBinding => ({
  org,
  connection: name,
  origin: secretOrigin(config),
});

export function openSecrets(vault: Vault, outbox: Pick<Outbox, "record">, connections: Connections) {
  /** The event is committed before the plaintext is handed to anyone. */
  async function unseal(
    sealed: SealedSecret,
    binding: SecretBinding,
    path: string,
    actor = serviceActor("invoker"),
  ): Promise<string> {
    const plaintext = await vault.open(sealed, binding);
    const { org, connection } = binding;
    const details = { path, masterKeyId: sealed.masterKeyId };
    await outbox.record({ org, type: "credential.unsealed", actor, connection, details });
    return plaintext;
  }

  async function unsealAt(connection: ConnectionVersion, path: string): Promise<string> {
    const sealed = connection.secrets[path];
    if (!sealed) throw new NotSentError("credential_unavailable", `No value is stored for ${path}. Apply it again.`);
    return unseal(sealed, bindingOf(connection), path);
  }

  const plaintexts = new LRUCache<string, string, { connection: ConnectionVersion; path: string }>({
    max: 20_000,
    ttl: unsealedForMs,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: { connection, path } }) =>
      unsealAt(connection, path).catch(async (error) => {
        if (!(error instanceof VaultError)) throw error;
        return unsealAt(await connections.reload(connection.id), path);
      }),
  });

  return {
    unseal,
    async at(connection: ConnectionVersion, path: string): Promise<string> {
      const key = `${connection.id} ${path}`;
      return plaintexts.get(key) ?? plaintexts.forceFetch(key, { context: { connection, path } });
    },
  };
}
