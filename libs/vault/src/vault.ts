import type { KMSClientConfig } from "@aws-sdk/client-kms";
import type { SealedSecret, SecretBinding } from "@onceward/contracts";
import { LRUCache } from "lru-cache";
import { bindingText, decrypt, encrypt } from "./aes-gcm.ts";
import { fileKeyPrefix, openKeyFile } from "./key-file.ts";
import { openKmsKey } from "./kms.ts";
import { VaultError } from "./master-key.ts";

export type Sealer = { seal(plaintext: string, binding: SecretBinding): Promise<SealedSecret> };
export type Vault = Sealer & { open(sealed: SealedSecret, binding: SecretBinding): Promise<string> };

type Env = Record<string, string | undefined>;

/** Taking away access to the master key takes effect within this time. */
const dataKeyLifeMs = 5 * 60_000;

export async function openSealer(env: Env): Promise<Sealer> {
  const { seal } = await openVault(env);
  return { seal };
}

/** With both settings KMS seals, and the file still opens what it sealed: that is how a deployment moves to KMS. */
export async function openVault(env: Env, kmsConfig: KMSClientConfig = {}): Promise<Vault> {
  const file = env.ONCEWARD_MASTER_KEY_FILE ? await openKeyFile(env.ONCEWARD_MASTER_KEY_FILE) : undefined;
  const kms = env.ONCEWARD_KMS_KEY_ID ? await openKmsKey(env.ONCEWARD_KMS_KEY_ID, kmsConfig) : undefined;
  const current = kms ?? file;
  if (!current) throw new VaultError("Set ONCEWARD_MASTER_KEY_FILE or ONCEWARD_KMS_KEY_ID");

  const dataKeys = new LRUCache<string, Uint8Array, { sealed: SealedSecret; binding: SecretBinding }>({
    max: 10_000,
    ttl: dataKeyLifeMs,
    ttlAutopurge: true,
    fetchMethod(_key, _stale, { context: { sealed, binding } }) {
      const { masterKeyId, wrappedDataKey } = sealed;
      const masterKey = masterKeyId.startsWith(fileKeyPrefix) ? file : kms;
      if (!masterKey) throw new VaultError(`The master key ${masterKeyId} is not configured`);
      return masterKey.unwrap({ masterKeyId, wrapped: Buffer.from(wrappedDataKey, "base64") }, binding);
    },
  });

  return {
    async seal(plaintext, binding) {
      const { masterKeyId, dataKey, wrapped } = await current.newDataKey(binding);
      return {
        masterKeyId,
        wrappedDataKey: Buffer.from(wrapped).toString("base64"),
        ciphertext: encrypt(dataKey, Buffer.from(plaintext), binding).toString("base64"),
      };
    },
    async open(sealed, binding) {
      try {
        const context = { sealed, binding };
        const dataKey = await dataKeys.forceFetch(sealed.wrappedDataKey + bindingText(binding), { context });
        return decrypt(dataKey, Buffer.from(sealed.ciphertext, "base64"), binding).toString();
      } catch (error) {
        if (error instanceof VaultError) throw error;
        throw new VaultError("The secret was sealed for another organisation, connection or origin, or was altered");
      }
    },
  };
}
