import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";

/** Safe in a URL, a shell, SQL and every server's configuration without quoting. */
export const newSecret = () => `s${randomBytes(24).toString("hex")}`;

/** Readable by its owner alone, and never left half written. */
export async function writeSecretFile(path: string, content: string): Promise<void> {
  await writeFile(`${path}.new`, content, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}

/** Returns the secret in the file, which is created on first use. */
export async function ensureSecretFile(path: string, create = newSecret): Promise<string> {
  if (!existsSync(path)) await writeSecretFile(path, `${create()}\n`);
  return (await readFile(path, "utf8")).trim();
}
