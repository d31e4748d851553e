import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";

export const isScalar = (value: Json | undefined) =>
  value !== undefined && (value === null || typeof value !== "object");

/** Nothing inherited, such as `constructor`, is ever a member. */
export function memberOf(value: Json | undefined, name: string): Json | undefined {
  return isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

/** Plain assignment would take a provider's key `__proto__` for the object's prototype. */
export function setMember(object: JsonObject, name: string, value: Json): void {
  if (name === "__proto__") Object.defineProperty(object, name, { value, enumerable: true });
  else object[name] = value;
}

/** A list or a keyed map, read alike. `keys` is there for a map. */
export type Collection = { items: Json[]; keys?: string[] };

export function collectionOf(kind: "list" | "map", value: Json | undefined): Collection | undefined {
  if (kind === "list") return Array.isArray(value) ? { items: value } : undefined;
  return isJsonObject(value) ? { items: Object.values(value), keys: Object.keys(value) } : undefined;
}

export function append(target: Json[] | JsonObject, key: string | undefined, item: Json): void {
  if (Array.isArray(target)) target.push(item);
  else setMember(target, key ?? "", item);
}
