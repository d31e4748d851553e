import { createHash, createPublicKey, type KeyObject, verify } from "node:crypto";
import { type Checkpoint, type Gap, type TrailEnd, trailFormat } from "@onceward/contracts";
import { sha256 } from "./row.ts";

/** What gets signed: a JSON array that starts with the format and the kind, so that no statement passes for another. */
const statement = (...parts: (string | number)[]) => JSON.stringify([trailFormat, ...parts]);

export const statements = {
  position: ({ kind, org, seq, hash, at }: Omit<Checkpoint | TrailEnd, "signature">) =>
    statement(kind, org, seq, hash, at),
  gap: ({ org, first, last, previous, hash, newestAt }: Omit<Gap, "signature">) =>
    statement("gap", org, first, last, previous, hash, newestAt),
  erasure: (eventText: string) => statement("erasure", sha256(eventText)),
};

export type PublicKeys = Map<string, KeyObject>;

export function keyId(publicKey: KeyObject): string {
  const der = publicKey.export({ type: "spki", format: "der" });
  return createHash("sha256").update(der).digest("hex").slice(0, 16);
}

export const pemBlocks = (text: string) => text.match(/-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----/g) ?? [];

/** Throws unless the text holds one or more Ed25519 keys. */
export function parsePublicKeys(pem: string): PublicKeys {
  const keys = pemBlocks(pem).map((block) => createPublicKey(block));
  if (keys.length === 0 || keys.some((key) => key.asymmetricKeyType !== "ed25519")) {
    throw new RangeError("Expected Ed25519 keys in PEM");
  }
  return new Map(keys.map((key) => [keyId(key), key]));
}

/** A signature is the id of its key, a dot, and the Ed25519 signature in base64url. */
export function isSigned(keys: PublicKeys, text: string, signature: string): boolean {
  const [id = "", bytes = ""] = signature.split(".");
  const key = keys.get(id);
  return key !== undefined && verify(null, Buffer.from(text), key, Buffer.from(bytes, "base64url"));
}
