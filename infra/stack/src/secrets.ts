import { rename, writeFile } from "node:fs/promises";

/** Readable by its owner alone, and never left half written. */
export async function writeSecretFile(path: string, content: string): Promise<void> {
  await writeFile(`${path}.new`, content, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}
