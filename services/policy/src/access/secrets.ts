import { createHash, randomBytes } from "node:crypto";

/** A prefix tells people and secret scanners what they have found. */
const prefixes = { key: "owk_", session: "ows_", link: "owl_", cookie: "owc_" };

/** Each secret is 256 random bits, so a fast hash leaves nothing to guess. */
export function hashSecret(secret: string): Buffer {
  return createHash("sha256").update(secret).digest();
}

export function newSecret(kind: keyof typeof prefixes): { secret: string; hash: Buffer } {
  const secret = prefixes[kind] + randomBytes(32).toString("base64url");
  return { secret, hash: hashSecret(secret) };
}

export const isKey = (credential: string) => credential.startsWith(prefixes.key);
