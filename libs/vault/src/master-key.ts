import type { SecretBinding } from "@onceward/contracts";

export type WrappedKey = { masterKeyId: string; wrapped: Uint8Array };

/** Where data keys come from. A master key never encrypts a secret itself. */
export type MasterKey = {
  newDataKey(binding: SecretBinding): Promise<WrappedKey & { dataKey: Uint8Array }>;
  unwrap(key: WrappedKey, binding: SecretBinding): Promise<Uint8Array>;
};

/** Its message is Onceward's own, and safe to log. */
export class VaultError extends Error {
  override readonly name = "VaultError";
}
