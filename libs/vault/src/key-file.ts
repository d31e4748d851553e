import { createHash, randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { decrypt, encrypt, keyBytes } from "./aes-gcm.ts";
import { type MasterKey, VaultError } from "./master-key.ts";

export const fileKeyPrefix = "file:";

type FileKey = { id: string; key: Buffer };

/** Leaves an existing file as it is: replacing it would lose every secret. */
export async function createMasterKeyFile(path: string): Promise<void> {
  const text = `${randomBytes(keyBytes).toString("base64")}\n`;
  await writeFile(path, text, { flag: "wx", mode: 0o600, flush: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
}

/** One key a line. The first seals and all open. The file is read at each use, so an edit needs no restart. */
export async function openKeyFile(path: string): Promise<MasterKey> {
  await readKeys(path);
  return {
    async newDataKey(binding) {
      const [{ id, key }] = await readKeys(path);
      const dataKey = randomBytes(keyBytes);
      return { masterKeyId: id, dataKey, wrapped: encrypt(key, dataKey, binding) };
    },
    async unwrap({ masterKeyId, wrapped }, binding) {
      const found = (await readKeys(path)).find(({ id }) => id === masterKeyId);
      if (!found) throw new VaultError(`The master key ${masterKeyId} is no longer in the key file`);
      return decrypt(found.key, wrapped, binding);
    },
  };
}

async function readKeys(path: string): Promise<[FileKey, ...FileKey[]]> {
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new VaultError(`Cannot read the master key file ${path} (${code})`);
  });
  // A redirection in Windows PowerShell writes UTF-16.
  const lines = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).split(/\r\n|\r|\n/);
  const [current, ...older] = lines.flatMap((untrimmed, index) => {
    const line = untrimmed.trim();
    if (line === "" || line.startsWith("#")) return [];
    if (!/^[A-Za-z0-9+/]{43}=$/.test(line)) {
      throw new VaultError(`${path}:${index + 1} is not a master key. Make one with: openssl rand -base64 32`);
    }
    const key = Buffer.from(line, "base64");
    return { id: fileKeyPrefix + createHash("sha256").update(key).digest("hex").slice(0, 16), key };
  });
  if (!current) throw new VaultError(`The master key file ${path} holds no key`);
  return [current, ...older];
}
