import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import type { SecretBinding } from "@onceward/contracts";

export const keyBytes = 32;
const nonceBytes = 12;
const tagBytes = 16;

export const bindingText = ({ org, connection, origin }: SecretBinding) => JSON.stringify([org, connection, origin]);

/** Returns the nonce, the ciphertext and the tag, in that order. */
export function encrypt(key: Uint8Array, plaintext: Uint8Array, binding: SecretBinding): Buffer {
  const nonce = randomBytes(nonceBytes);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(bindingText(binding)));
  return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
}

/** Throws unless the key, the binding and every byte are as they were. */
export function decrypt(key: Uint8Array, encrypted: Uint8Array, binding: SecretBinding): Buffer {
  const decipher = createDecipheriv("aes-256-gcm", key, encrypted.subarray(0, nonceBytes), { authTagLength: tagBytes })
    .setAAD(Buffer.from(bindingText(binding)))
    .setAuthTag(encrypted.subarray(-tagBytes));
  return Buffer.concat([decipher.update(encrypted.subarray(nonceBytes, -tagBytes)), decipher.final()]);
}
