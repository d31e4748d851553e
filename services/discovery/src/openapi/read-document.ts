import { $RefParser } from "@apidevtools/json-schema-ref-parser";
import { isJsonObject, type Json, type JsonObject, Problem } from "@onceward/contracts";
import { CORE_SCHEMA, load, mergeTag, YAMLException } from "js-yaml";
import { sizeWithin } from "../definitions/json-size.ts";
import { listingLimits } from "../definitions/vet-definitions.ts";

/** Why one operation cannot be imported. The others are not affected. */
export class Unusable extends Error {
  override readonly name = "Unusable";
}

export type OpenApiDocument = {
  root: JsonObject;
  /** What a `$ref` points to. Throws `Unusable` unless that is inside the document. */
  target(reference: string): Json;
  /** The object that stands here, whether written in place or referred to. Empty if there is none. */
  objectAt(value: Json | undefined): JsonObject;
};

const maxDocumentCharacters = 32 * 1024 * 1024;
const yamlSchema = CORE_SCHEMA.withTags(mergeTag);
// The document is a stranger's: it must never make this process read a file or open a connection.
const insideOnly = { resolve: { external: false, file: false, http: false } };

const invalid = (detail: string) => new Problem(422, "invalid_openapi", `The OpenAPI document ${detail}.`);

export async function readDocument(text: string): Promise<OpenApiDocument> {
  const root = parse(text);
  const references = await new $RefParser().resolve(root, insideOnly).catch(() => {
    throw invalid("declares schema ids that cannot be resolved");
  });

  function lookUp(reference: string): unknown {
    try {
      return reference.startsWith("#") ? references.get(reference, insideOnly) : { $ref: reference };
    } catch {
      // The parser's message holds this process's working directory.
      return undefined;
    }
  }

  function target(reference: string): Json {
    const found = lookUp(reference);
    const quoted = `The $ref ${JSON.stringify(reference.slice(0, 200))}`;
    if (typeof found !== "boolean" && !isJsonObject(found)) throw new Unusable(`${quoted} leads nowhere`);
    if (typeof found === "boolean" || typeof found.$ref !== "string") return found;
    const how = found.$ref.startsWith("#") ? "leads back to itself" : "leads outside the document, and is not followed";
    throw new Unusable(`${quoted} ${how}`);
  }

  function objectAt(value: Json | undefined): JsonObject {
    if (!isJsonObject(value)) return {};
    const { $ref, ...beside } = value;
    return typeof $ref === "string" ? { ...objectAt(target($ref)), ...beside } : value;
  }

  return { root, target, objectAt };
}

function parse(text: string): JsonObject {
  if (text.length > maxDocumentCharacters) throw invalid("is larger than 32 MB");
  const root = loadJsonOrYaml(text);
  if (!isJsonObject(root)) throw invalid("is not a JSON or YAML object");
  if (!sizeWithin(root, listingLimits)) throw invalid("expands to more than 64 MB or 128 levels");
  if (root.swagger !== undefined) throw invalid("is Swagger 2.0. Convert it to OpenAPI 3.0 or 3.1");
  // YAML reads an unquoted 3.0 as the number 3.
  if (!/^3$|^3\.[01](\.|$)/.test(JSON.stringify(root.openapi ?? "").replaceAll('"', ""))) {
    throw invalid("does not say `openapi: 3.0.x` or `openapi: 3.1.x`");
  }
  // A file that was cut short often still parses, and would otherwise read as an API with no operations.
  if (!isJsonObject(root.paths)) throw invalid("has no `paths`");
  return root;
}

function loadJsonOrYaml(text: string): unknown {
  try {
    return load(text, { schema: yamlSchema, json: true, maxDepth: listingLimits.maxDepth });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const where = error.mark ? ` at line ${error.mark.line + 1}` : "";
    throw invalid(`is not valid JSON or YAML${where}: ${error.reason.slice(0, 100)}`);
  }
}
