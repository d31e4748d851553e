import { type HttpBinding, isJsonObject, type Json, type JsonObject, type ValueStyle } from "@onceward/contracts";
import { isReservedHeader } from "@onceward/requests";
import { type OpenApiDocument, Unusable } from "./read-document.ts";

type Argument = { argument: string; schema: JsonObject; required: boolean };
export type Parameter = Argument & { binding: HttpBinding["parameters"][number] };
export type Body = Argument & { binding: NonNullable<HttpBinding["body"]> };

const bodyArgument = "body";
const idempotencyHeader = /^(x-)?(idempotency|repeatability)-(key|token|request-id)$/i;
// The specification says to ignore parameters with these names.
const negotiatingHeader = /^(accept|content-type)$/i;

export const isJsonMediaType = (mediaType: string) =>
  /^(application\/([\w.-]+\+)?json|\*\/\*)\s*(;|$)/i.test(mediaType);
const isFormMediaType = (mediaType: string) => /^application\/x-www-form-urlencoded\s*(;|$)/i.test(mediaType);

const placeOf = ({ in: place, name }: JsonObject) => `${place} ${place === "header" ? `${name}`.toLowerCase() : name}`;

/** Credentials and the idempotency key are Onceward's to set, so they never become arguments. */
export function readParameters(document: OpenApiDocument, pathItem: JsonObject, operation: JsonObject) {
  const listed = [pathItem.parameters ?? [], operation.parameters ?? []].flat().map(document.objectAt);
  if (listed.some(({ name, in: place }) => typeof name !== "string" || typeof place !== "string")) {
    throw new Unusable("A parameter lacks `name` or `in`");
  }
  const declared = new Map(listed.map((parameter) => [placeOf(parameter), parameter]));
  for (const scheme of apiKeySchemes(document)) declared.delete(placeOf(scheme));

  const parameters: Parameter[] = [];
  const taken = new Set(operation.requestBody ? [bodyArgument] : []);
  let keyHeader: string | undefined;
  for (const parameter of declared.values()) {
    const { in: place, name } = parameter as { in: string; name: string };
    if (place === "header" && idempotencyHeader.test(name)) keyHeader = name;
    else if (place === "header" && (isReservedHeader(name) || negotiatingHeader.test(name))) continue;
    else if (place === "path" || place === "query" || place === "header") {
      let argument = name;
      while (taken.has(argument)) argument = `${place}_${argument}`;
      taken.add(argument);
      parameters.push(toParameter(document, parameter, { argument, name, in: place }));
    } else if (parameter.required === true)
      throw new Unusable("It needs a parameter outside the path, query and headers");
  }
  return { parameters, idempotencyHeader: keyHeader };
}

function apiKeySchemes({ root, objectAt }: OpenApiDocument): JsonObject[] {
  const schemes = Object.values(objectAt(objectAt(root.components).securitySchemes));
  return schemes.map(objectAt).filter(({ type, name }) => type === "apiKey" && typeof name === "string");
}

function toParameter({ objectAt }: OpenApiDocument, parameter: JsonObject, binding: Parameter["binding"]): Parameter {
  if (parameter.style === "label" || parameter.style === "matrix") {
    throw new Unusable(`The parameter style ${parameter.style} is not supported`);
  }
  const [content] = Object.values(objectAt(parameter.content));
  const schema = objectAt(parameter.schema ?? objectAt(content).schema);
  const style = binding.in === "query" && (content ? "json" : styleOf(parameter, schema));
  return {
    argument: binding.argument,
    schema: described(schema, parameter.description),
    required: binding.in === "path" || parameter.required === true,
    binding: style ? { ...binding, style } : binding,
  };
}

function styleOf(
  { style = "form", explode = style === "form" }: JsonObject,
  schema: JsonObject,
): ValueStyle | undefined {
  if (style === "deepObject") return "indexed";
  if (explode) return schema.type === "object" ? "spread" : undefined;
  if (style === "spaceDelimited") return "space";
  return style === "pipeDelimited" ? "pipe" : "comma";
}

export function readBody({ objectAt }: OpenApiDocument, operation: JsonObject): Body | undefined {
  const requestBody = objectAt(operation.requestBody);
  const content = objectAt(requestBody.content);
  const mediaTypes = Object.keys(content);
  const mediaType = mediaTypes.find(isJsonMediaType) ?? mediaTypes.find(isFormMediaType);
  if (mediaType === undefined) {
    if (mediaTypes.length > 0) throw new Unusable("Its body is neither JSON nor a URL-encoded form");
    return undefined;
  }
  const media = objectAt(content[mediaType]);
  const schema = objectAt(media.schema);
  const binding: Body["binding"] = isFormMediaType(mediaType)
    ? { argument: bodyArgument, encoding: "form", styles: formStyles(schema, objectAt(media.encoding), objectAt) }
    : { argument: bodyArgument, encoding: "json", ...(mediaType !== "*/*" && { mediaType }) };
  // Many documents leave `required` off a body that the operation cannot do without.
  const required = requestBody.required === true || (Array.isArray(schema.required) && schema.required.length > 0);
  return { argument: bodyArgument, schema: described(schema, requestBody.description), required, binding };
}

function formStyles(schema: JsonObject, encodings: JsonObject, objectAt: OpenApiDocument["objectAt"]) {
  const styles = Object.entries(objectAt(schema.properties)).flatMap(([name, written]) => {
    const [property, encoding] = [objectAt(written), objectAt(encodings[name])];
    const isStyled = encoding.style !== undefined || encoding.explode !== undefined;
    const style = isStyled ? styleOf(encoding, property) : property.type === "object" && "json";
    return style ? [[name, style] as const] : [];
  });
  return Object.fromEntries(styles);
}

function described(schema: Json, description: Json | undefined): JsonObject {
  return { ...(isJsonObject(schema) && schema), ...(typeof description === "string" && { description }) };
}
