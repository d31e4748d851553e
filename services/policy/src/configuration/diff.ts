import { type Difference, isJsonObject, type Json } from "@onceward/contracts";
import { canonicalJson } from "@onceward/json";

/** The smallest parts in which two JSON documents differ. The order of keys does not count. */
export function diff(before: unknown, after: unknown, path: Difference["path"] = []): Difference[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const own = (object: object, key: string) => Object.getOwnPropertyDescriptor(object, key)?.value;
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) => diff(own(before, key), own(after, key), [...path, key]));
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return before.flatMap((item, index) => diff(item, after[index], [...path, index]));
  }
  if (before === after) return [];
  return [{ path, before: before as Json | undefined, after: after as Json | undefined }];
}

export const isSame = (one: unknown, other: unknown) => one === other || canonicalJson(one) === canonicalJson(other);
