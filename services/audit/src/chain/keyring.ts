import { createHmac, createPrivateKey, hkdfSync, type KeyObject, sign } from "node:crypto";
import { readFile } from "node:fs/promises";
import { type Env, readSettings, SettingsError } from "@onceward/runtime";
import { z } from "zod";
import type { Db } from "../tables.ts";
import { keyId, parsePublicKeys, pemBlocks } from "./statements.ts";

export type Keyring = ReturnType<typeof createKeyring>;

type Sealable = (string | number)[];

/** The first key signs and seals. The others are kept to recognise what they signed and sealed before. */
export function createKeyring(pem: string) {
  const publicKeys = parsePublicKeys(pem);
  const privateKeys = pemBlocks(pem).map((block) => createPrivateKey(block));
  const [signingKey] = privateKeys as [KeyObject];
  const signingId = keyId([...publicKeys.values()][0] as KeyObject);
  const sealingKeys = privateKeys.map(deriveSealingKey);
  const sealWith = (key: Buffer, parts: Sealable) =>
    createHmac("sha256", key).update(JSON.stringify(parts)).digest("base64url");

  return {
    publicKeys,
    /** Anyone with the public key can check a signature. */
    sign: (text: string) => `${signingId}.${sign(null, Buffer.from(text), signingKey).toString("base64url")}`,
    /** Only this service can check a seal, but it is cheap enough to make on every append. */
    seal: (parts: Sealable) => sealWith(sealingKeys[0] as Buffer, parts),
    /** The seal under each key. */
    seals: (parts: Sealable) => sealingKeys.map((key) => sealWith(key, parts)),
  };
}

function deriveSealingKey(privateKey: KeyObject): Buffer {
  const material = privateKey.export({ type: "pkcs8", format: "der" });
  return Buffer.from(hkdfSync("sha256", material, "", "onceward trail seals", 32));
}

export async function readKeyring(env: Env): Promise<Keyring> {
  const { ONCEWARD_AUDIT_KEY_FILE: path } = readSettings(env, { ONCEWARD_AUDIT_KEY_FILE: z.string() });
  const pem = await readFile(path, "utf8").catch(({ code }: NodeJS.ErrnoException) => {
    throw new SettingsError(`Cannot read ONCEWARD_AUDIT_KEY_FILE (${code})`);
  });
  try {
    return createKeyring(pem);
  } catch {
    throw new SettingsError(
      "ONCEWARD_AUDIT_KEY_FILE must hold an Ed25519 private key in PEM, as `openssl genpkey -algorithm ed25519` makes",
    );
  }
}

/** A replica with the wrong file would take every trail for tampered with, and record that for good. */
export async function requireEarlierKeys(db: Db, { publicKeys }: Keyring): Promise<void> {
  const used = await db.selectFrom("signing_keys").select("id").execute();
  const missing = used.find(({ id }) => !publicKeys.has(id));
  if (missing) {
    throw new SettingsError(
      `ONCEWARD_AUDIT_KEY_FILE lacks the key ${missing.id}, which has signed this trail. Keep it in the file, below any new key`,
    );
  }
  const [id] = [...publicKeys.keys()] as [string];
  await db
    .insertInto("signing_keys")
    .values({ id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
