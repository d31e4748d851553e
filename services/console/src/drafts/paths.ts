import { isJsonObject, type Json } from "@onceward/contracts";

export type Path = readonly (string | number)[];

export function valueAt(document: Json | undefined, [key, ...rest]: Path): Json | undefined {
  if (key === undefined) return document;
  if (typeof document !== "object" || document === null || !Object.hasOwn(document, key)) return undefined;
  return valueAt((document as Record<string, Json>)[key], rest);
}

/** A copy with one value set or removed. An object that is left empty goes too, unless it is an item of a list. */
export function withValue(document: Json | undefined, [key, ...rest]: Path, value: Json | undefined): Json | undefined {
  if (key === undefined) return value;
  const child = withValue(valueAt(document, [key]), rest, value);
  if (Array.isArray(document) && typeof key === "number") return document.with(key, child ?? {});
  const entries = new Map(isJsonObject(document) ? Object.entries(document) : []);
  if (child === undefined) entries.delete(String(key));
  else entries.set(String(key), child);
  return entries.size > 0 ? Object.fromEntries(entries) : undefined;
}
