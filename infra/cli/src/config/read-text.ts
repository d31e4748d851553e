import { readFile } from "node:fs/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or UTF-16 where a byte order mark says so. Bytes that are neither become U+FFFD. */
export async function readText(file: string): Promise<string> {
  return legacyHookDecode(await readFile(file));
}
