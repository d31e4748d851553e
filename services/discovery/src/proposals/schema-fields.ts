import type { JsonObject } from "@onceward/contracts";
import { flattenSchema, propertiesOf } from "@onceward/requests";

/** A property of a schema. `path` goes through lists as `orders[].state`. */
export type Field = { path: string; name: string; schema: JsonObject; required: boolean; isLeaf: boolean };

const maxFields = 400;

/** The nearest properties first, down to `maxDepth`. A field is `required` only if all above it are. */
export function fieldsOf(root: JsonObject, maxDepth: number): Field[] {
  const fields: Field[] = [];
  const start = flattenSchema(root, root);
  const queue = [{ ...intoLists(start, root, ""), required: true, depth: 1 }];
  for (const { schema, path: prefix, required: parentRequired, depth } of queue) {
    const requiredNames = new Set(Array.isArray(schema.required) ? schema.required : []);
    for (const [name, written] of Object.entries(propertiesOf(schema))) {
      if (fields.length === maxFields) return fields;
      const own = flattenSchema(written, root);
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

function intoLists(schema: JsonObject, root: JsonObject, path: string) {
  return hasType(schema, "array") ? { schema: flattenSchema(schema.items, root), path: `${path}[]` } : { schema, path };
}
