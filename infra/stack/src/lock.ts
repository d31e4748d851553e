import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpath, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { SettingsError } from "@onceward/runtime";

/**
 * Keeps a second process out of a data directory, and returns the release. The lock is a listening socket, because
 * that ends with its process: a file holding a process id would mislead after a crash or a reboot.
 */
export async function lockDirectory(directory: string): Promise<() => void> {
  // A socket's path is limited to about 100 bytes, so it cannot live in the directory itself.
  const name = createHash("sha256").update(await realpath(directory));
  const path = `/tmp/onceward-${process.getuid?.()}-${name.digest("hex").slice(0, 24)}.lock`;
  const holder = await text(connect({ path, signal: AbortSignal.timeout(2000) })).catch(
    ({ code }: NodeJS.ErrnoException) => (code === "ABORT_ERR" ? "that does not answer" : undefined),
  );
  if (holder)
    throw new SettingsError(`${directory} is in use by another Onceward (process ${holder}). Stop that one first.`);
  await rm(path, { force: true });
  const lock = createServer((socket) => socket.on("error", () => {}).end(String(process.pid))).unref();
  await once(lock.listen(path), "listening");
  return () => void lock.close();
}
