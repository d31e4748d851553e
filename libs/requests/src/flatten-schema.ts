import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";

export const propertiesOf = ({ properties }: JsonObject) => (isJsonObject(properties) ? properties : {});

/** Merges what a schema refers to or combines into one. That is no way to validate, but shows what it is about. */
export function flattenSchema(written: Json | undefined, root: JsonObject): JsonObject {
  const parts = isJsonObject(written) ? [written] : [];
  for (const { $ref, allOf, anyOf, oneOf } of parts) {
    const [, container = "", name = ""] = typeof $ref === "string" ? $ref.split("/") : [];
    const definitions = root[container];
    const inner = [isJsonObject(definitions) ? definitions[name] : null, allOf, anyOf, oneOf].flat();
    parts.push(
      ...inner
        .filter(isJsonObject)
        .filter(({ type }) => type !== "null")
        .slice(0, 16 - parts.length),
    );
  }
  if (parts.length <= 1) return parts[0] ?? {};
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(propertiesOf(part))));
  const merged = Object.fromEntries(parts.reverse().flatMap(Object.entries));
  return Object.keys(properties).length > 0 ? { ...merged, properties } : merged;
}
