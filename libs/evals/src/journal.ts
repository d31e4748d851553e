import { appendFileSync, existsSync, readFileSync, truncateSync } from "node:fs";
import { badInput } from "./datasets/dataset.ts";

/**
 * Keeps each finished row on disk at once, so that an interrupted run can go on. Its first line names the setting:
 * rows from another prompt, model or catalogue must never be mixed in.
 */
export function openJournal<Entry>(path: string, setting: string) {
  const append = (entry: unknown) => appendFileSync(path, `${JSON.stringify(entry)}\n`);
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  // An interruption can leave half a line.
  const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
  const [heading, ...entries] = whole.toString().split("\n").slice(0, -1);
  if (heading !== undefined && heading !== JSON.stringify({ setting })) {
    throw badInput(`${path} is from another prompt, model or catalogue. Choose a new folder with --out.`);
  }
  if (whole.length < bytes.length) truncateSync(path, whole.length);
  if (heading === undefined) append({ setting });
  return { entries: entries.map((line): Entry => JSON.parse(line)), append: append as (entry: Entry) => void };
}
