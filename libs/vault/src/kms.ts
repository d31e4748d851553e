import type { KMSClientConfig } from "@aws-sdk/client-kms";
import type { SecretBinding } from "@onceward/contracts";
import { type MasterKey, VaultError } from "./master-key.ts";

export async function openKmsKey(keyId: string, config: KMSClientConfig): Promise<MasterKey> {
  // The SDK is large, and a deployment with a key file never needs it.
  const { KMS } = await import("@aws-sdk/client-kms");
  const requestHandler = { connectionTimeout: 2000, requestTimeout: 3000, throwOnRequestTimeout: true };
  const kms = new KMS({ requestHandler, ...config });
  return {
    async newDataKey(binding) {
      const { KeyId, Plaintext, CiphertextBlob } = await kms
        .generateDataKey({ KeyId: keyId, KeySpec: "AES_256", EncryptionContext: contextOf(binding) })
        .catch(refused("make a data key"));
      if (!KeyId || !Plaintext || !CiphertextBlob) throw new VaultError("KMS returned no data key");
      return { masterKeyId: KeyId, dataKey: Plaintext, wrapped: CiphertextBlob };
    },
    async unwrap({ masterKeyId, wrapped }, binding) {
      const { Plaintext } = await kms
        .decrypt({ KeyId: masterKeyId, CiphertextBlob: wrapped, EncryptionContext: contextOf(binding) })
        .catch(refused("unwrap a data key"));
      if (!Plaintext) throw new VaultError("KMS returned no data key");
      return Plaintext;
    },
  };
}

const contextOf = ({ org, connection, origin }: SecretBinding) => ({ org, connection, origin });

const refused = (action: string) => (error: NodeJS.ErrnoException) => {
  throw new VaultError(`KMS could not ${action} (${error.code ?? error.name})`);
};
