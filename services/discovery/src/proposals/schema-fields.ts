import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";

/** A property of a schema. `path` goes through lists as `orders[].state`. */
export type Field = { path: string; name: string; schema: JsonObject; required: boolean; isLeaf: boolean };

const maxFields = 400;

/** The nearest properties first, down to `maxDepth`. A field is `required` only if all above it are. */
export function fieldsOf(root: JsonObject, maxDepth: number): Field[] {
  const fields: Field[] = [];
  const start = flatten(root, root);
  const queue = [{ ...intoLists(start, root, ""), required: true, depth: 1 }];
  for (const { schema, path: prefix, required: parentRequired, depth } of queue) {
    const requiredNames = new Set(Array.isArray(schema.required) ? schema.required : []);
    for (const [name, written] of Object.entries(propertiesOf(schema))) {
      if (fields.length === maxFields) return fields;
      const own = flatten(written, root);
      const path = prefix ? `${prefix}.${name}` : name;
      const inner = intoLists(own, root, path);
      const required = parentRequired && requiredNames.has(name);
      const isLeaf = !hasType(inner.schema, "object") && inner.schema.properties === undefined;
      fields.push({ path, name, schema: own, required, isLeaf });
      if (!isLeaf && depth < maxDepth) queue.push({ ...inner, required, depth: depth + 1 });
    }
  }
  return fields;
}

export const hasType = (schema: JsonObject, type: string) => [schema.type].flat().includes(type);

const propertiesOf = ({ properties }: JsonObject) => (isJsonObject(properties) ? properties : {});

function intoLists(schema: JsonObject, root: JsonObject, path: string) {
  return hasType(schema, "array") ? { schema: flatten(schema.items, root), path: `${path}[]` } : { schema, path };
}

/** Merges what a schema refers to or combines into one. That is no way to validate, but shows what it is about. */
function flatten(written: Json | undefined, root: JsonObject): JsonObject {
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
