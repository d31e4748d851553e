import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { Unbuildable } from "./unbuildable.ts";

/**
 * A copy of `target` with `value` at `path`, whatever was there: `a.b` reaches into an object and `a[].b` into each
 * item of a list. Where `schema` declares a property whose own name holds a dot, that property is meant.
 */
export function setArgument(target: Json | undefined, path: string, value: Json, schema?: Json): JsonObject {
  const properties = isJsonObject(schema) && isJsonObject(schema.properties) ? schema.properties : {};
  const object = isJsonObject(target) ? target : {};
  const dot = Object.hasOwn(properties, path) || Object.hasOwn(object, path) ? -1 : path.indexOf(".");
  if (dot === -1) return withKey(object, path, value, properties);

  const [head, rest] = [path.slice(0, dot), path.slice(dot + 1)];
  const key = head.replace(/\[\]$/, "");
  const inner = Object.hasOwn(object, key) ? object[key] : undefined;
  const innerSchema = properties[key];
  if (key === head) return withKey(object, key, setArgument(inner, rest, value, innerSchema), properties);

  if (inner === undefined || inner === null) return object;
  if (!Array.isArray(inner)) throw new Unbuildable(`${key} must be a list`);
  const itemSchema = isJsonObject(innerSchema) ? innerSchema.items : undefined;
  const items = inner.map((item) => setArgument(item, rest, value, itemSchema));
  return withKey(object, key, items, properties);
}

/** Go and .NET match keys without regard to case, so another spelling of a bound key must not travel with it. */
function withKey(object: JsonObject, key: string, value: Json, declared: JsonObject): JsonObject {
  const folded = key.toUpperCase().toLowerCase();
  const isRival = (other: string) =>
    other !== key && other.toUpperCase().toLowerCase() === folded && !Object.hasOwn(declared, other);
  return Object.fromEntries([...Object.entries(object).filter(([other]) => !isRival(other)), [key, value]]);
}
