import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import type { OpenApiDocument } from "./read-document.ts";

export type SchemaConverter = ReturnType<typeof schemaConverter>;

type Converted = { schema: Json; uses: string[] };

const holdsSchemas = new Set(
  ["items", "prefixItems", "contains", "additionalProperties", "propertyNames", "unevaluatedProperties"].concat([
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
  ]),
);
const holdsNamedSchemas = new Set(["properties", "patternProperties", "dependentSchemas"]);
// Examples and vendor extensions change often and mean nothing to a call, so they must not count as drift.
const dropped = /^(x-|\$|(examples?|externalDocs|xml|discriminator|nullable|definitions)$)/;

/**
 * Turns the document's schemas into JSON Schema 2020-12 for one direction. Each referenced schema is converted once
 * and shared through `$defs`, so that neither recursion nor fan-out makes a definition grow.
 */
export function schemaConverter(document: OpenApiDocument, direction: "request" | "response") {
  const omittedWhen = direction === "request" ? "readOnly" : "writeOnly";
  // In a large API nearly every resource leads to every other. Of a reply, only the near fields are worth knowing.
  const maxHops = direction === "request" ? Number.POSITIVE_INFINITY : 2;
  const converted = new Map<string, Converted>();

  function convert(schema: Json, uses: string[]): Json {
    if (Array.isArray(schema)) return schema.map((item) => convert(item, uses));
    if (!isJsonObject(schema)) return schema;
    const result = Object.fromEntries(
      Object.entries(withoutOtherDirection(schema, omittedWhen))
        .filter(([keyword]) => !dropped.test(keyword))
        .map(([keyword, value]) => [keyword, convertKeyword(keyword, value, uses)]),
    );
    if (typeof schema.$ref === "string") {
      uses.push(schema.$ref);
      result.$ref = `#/$defs/${nameOf(schema.$ref)}`;
    }
    return withModernBounds(schema.nullable === true ? orNull(result) : result);
  }

  function convertKeyword(keyword: string, value: Json, uses: string[]): Json {
    if (holdsSchemas.has(keyword)) return convert(value, uses);
    if (!holdsNamedSchemas.has(keyword) || !isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, convert(inner, uses)]));
  }

  function referenced(reference: string): Converted {
    let known = converted.get(reference);
    if (!known) {
      const uses: string[] = [];
      known = { schema: convert(document.target(reference), uses), uses };
      converted.set(reference, known);
    }
    return known;
  }

  /** A schema that stands alone, with all that it refers to. */
  return function standalone(root: JsonObject): JsonObject {
    const uses: string[] = [];
    const schema = convert(root, uses) as JsonObject;
    const hopsTo = new Map(uses.map((reference) => [reference, 1]));
    const definitions: [string, Json][] = [];
    // The map grows while it is read, which makes this a breadth-first walk.
    for (const [reference, hops] of hopsTo) {
      const found = hops <= maxHops ? referenced(reference) : { schema: {}, uses: [] };
      definitions.push([nameOf(reference), found.schema]);
      for (const next of found.uses) if (!hopsTo.has(next)) hopsTo.set(next, hops + 1);
    }
    return definitions.length > 0 ? { ...schema, $defs: Object.fromEntries(definitions) } : schema;
  };
}

/** Distinct references get distinct names, none of which needs escaping in a pointer. */
function nameOf(reference: string): string {
  const name = reference.replace(/^#\/components\/schemas\//, "");
  return name.replace(/[^\w.]/g, (character) => `-${character.charCodeAt(0).toString(16)}-`);
}

function withoutOtherDirection(schema: JsonObject, omittedWhen: string): JsonObject {
  const { properties, required } = schema;
  if (!isJsonObject(properties)) return schema;
  const isKept = (name: Json) => {
    const property = properties[String(name)];
    return !isJsonObject(property) || property[omittedWhen] !== true;
  };
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => isKept(name))),
    ...(Array.isArray(required) && { required: required.filter(isKept) }),
  };
}

function orNull(schema: JsonObject): JsonObject {
  return typeof schema.type === "string" && schema.type !== "null"
    ? { ...schema, type: [schema.type, "null"] }
    : schema;
}

/** OpenAPI 3.0 marks a bound as exclusive with a flag beside it. */
function withModernBounds(schema: JsonObject): JsonObject {
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof schema[flag] !== "boolean") continue;
    if (schema[flag] && schema[bound] !== undefined) {
      schema[flag] = schema[bound];
      delete schema[bound];
    } else delete schema[flag];
  }
  return schema;
}
