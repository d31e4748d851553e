import { type Definition, isJsonObject, type Json, type JsonObject, Problem } from "@onceward/contracts";
import { checkPath } from "@onceward/requests";
import { sizeWithin } from "../definitions/json-size.ts";
import {
  listingLimits,
  refuseTooMany,
  type SetAside,
  type Vetted,
  vetDefinitions,
} from "../definitions/vet-definitions.ts";
import { mapInSlices } from "../map-in-slices.ts";
import { type SchemaConverter, schemaConverter } from "./convert-schemas.ts";
import { isJsonMediaType, readBody, readParameters } from "./read-arguments.ts";
import { type OpenApiDocument, readDocument, Unusable } from "./read-document.ts";

type Operation = { name: string; method: string; path: string; pathItem: JsonObject; operation: JsonObject };
type Reading = { document: OpenApiDocument; request: SchemaConverter; response: SchemaConverter };

const methods = ["get", "head", "post", "put", "patch", "delete"];

/** One definition per operation. The document's `servers` are ignored: the host is the connection's alone. */
export async function importOpenApi(text: string): Promise<Vetted> {
  const document = await readDocument(text);
  const paths = Object.entries(document.objectAt(document.root.paths)).filter(([path]) => !path.startsWith("x-"));
  const found = paths.flatMap<Operation | SetAside>(([path, item]) =>
    orSetAside(path, () => operationsOf(document, path, item)),
  );
  refuseTooMany(found.length);

  const reading = {
    document,
    request: schemaConverter(document, "request"),
    response: schemaConverter(document, "response"),
  };
  // Each definition repeats the schemas that it shares with others, so together they can far outgrow the document.
  let bytesLeft = listingLimits.maxBytes;
  const candidates = await mapInSlices(found, (each) => {
    const candidate = "reason" in each ? each : orSetAside(each.name, () => define(reading, each));
    const bytes = sizeWithin(candidate, { ...listingLimits, maxBytes: bytesLeft });
    if (!bytes) throw new Problem(422, "too_large", "The operations come to more than 64 MB. Leave some out.");
    bytesLeft -= bytes;
    return candidate;
  });
  return vetDefinitions(candidates);
}

function orSetAside<Result>(name: string, read: () => Result): Result | SetAside {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unusable) return { name, reason: error.message };
    throw error;
  }
}

function operationsOf(document: OpenApiDocument, path: string, item: Json): Operation[] {
  const pathItem = document.objectAt(item);
  return methods.flatMap((key) => {
    const [method, operation] = [key.toUpperCase(), pathItem[key]];
    if (!isJsonObject(operation)) return [];
    return [{ name: textOf(operation.operationId) ?? `${method} ${path}`, method, path, pathItem, operation }];
  });
}

function define(reading: Reading, { name, method, path, pathItem, operation }: Operation): Definition {
  const pathFault = checkPath(path);
  if (pathFault) throw new Unusable(pathFault);
  const { parameters, idempotencyHeader } = readParameters(reading.document, pathItem, operation);
  const body = method === "GET" || method === "HEAD" ? undefined : readBody(reading.document, operation);
  const all = body ? [...parameters, body] : parameters;
  return {
    name,
    title: textOf(operation.summary),
    description: textOf(operation.description) ?? textOf(operation.summary),
    inputSchema: reading.request({
      type: "object",
      properties: Object.fromEntries(all.map(({ argument, schema }) => [argument, schema])),
      required: all.filter(({ required }) => required).map(({ argument }) => argument),
      additionalProperties: false,
    }),
    outputSchema: outputSchemaOf(reading, operation),
    http: {
      method,
      path,
      parameters: parameters.map(({ binding }) => binding),
      body: body?.binding,
      idempotencyHeader,
    },
  };
}

/** A call can be made without knowing the shape of its reply, so a fault here costs only that knowledge. */
function outputSchemaOf({ document: { objectAt }, response }: Reading, operation: JsonObject): JsonObject | undefined {
  try {
    const [, success] = Object.entries(objectAt(operation.responses)).find(([status]) => status.startsWith("2")) ?? [];
    const [, media] = Object.entries(objectAt(objectAt(success).content)).find(([type]) => isJsonMediaType(type)) ?? [];
    const { schema } = objectAt(media);
    return isJsonObject(schema) ? response(objectAt(schema)) : undefined;
  } catch (error) {
    if (error instanceof Unusable) return undefined;
    throw error;
  }
}

const textOf = (value: Json | undefined) => (typeof value === "string" && value !== "" ? value : undefined);
