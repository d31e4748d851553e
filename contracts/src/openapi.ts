import { endpoints } from "./endpoint-table.ts";
import { componentRef, componentSchema, type JsonSchema, withoutProperties } from "./json-schema.ts";
import { platformEvent } from "./platform-event.ts";
import { problemDetails } from "./problem.ts";
import { eventStreamRoute, type PublicEndpoint, publicEndpoints, splitRoute } from "./routes.ts";
import { version } from "./version.ts";

const problem = {
  description: "An RFC 9457 problem. Programs should test its `code`",
  content: { "application/problem+json": { schema: componentRef("Problem") } },
};

export function whoMayCall(roles: PublicEndpoint["roles"]): string {
  if (roles === "anyone") return "Needs no key.";
  return roles.length === 0 ? "For the operator alone." : `For the operator, and the roles ${roles.join(", ")}.`;
}

const templateOf = (path: string) => path.replace(/:(\w+)/g, "{$1}");

/** An endpoint as HTTP shows it, with its input divided between the path and the rest. */
export type DescribedEndpoint = Pick<PublicEndpoint, "name" | "summary" | "service" | "roles"> & {
  method: string;
  path: string;
  hasBody: boolean;
  pathParameters: object[];
  input: JsonSchema;
  output: JsonSchema;
};

export function describeEndpoint(endpoint: PublicEndpoint): DescribedEndpoint {
  const { method, path, hasBody } = splitRoute(endpoint.route);
  const input = componentSchema(`${endpoint.name}Input`, endpoint.input, "input");
  const inPath = path.match(/(?<=:)\w+/g) ?? [];
  return {
    ...endpoint,
    method,
    path: templateOf(path),
    hasBody,
    pathParameters: inPath.map((name) => ({ name, in: "path", required: true, schema: input.properties?.[name] })),
    input: withoutProperties(input, inPath),
    output: componentSchema(`${endpoint.name}Output`, endpoint.output, "output"),
  };
}

function queryParameters({ properties = {}, required = [] }: JsonSchema) {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}

function operationOf({ name, summary, service, roles, hasBody, ...described }: DescribedEndpoint) {
  const json = (schema: string) => ({ "application/json": { schema: componentRef(schema) } });
  return {
    operationId: name,
    summary,
    description: whoMayCall(roles),
    tags: [service],
    ...(roles === "anyone" && { security: [] }),
    parameters: [...described.pathParameters, ...(hasBody ? [] : queryParameters(described.input))],
    ...(hasBody && { requestBody: { required: Boolean(described.input.required), content: json(`${name}Input`) } }),
    responses: { 200: { description: "Done", content: json(`${name}Output`) }, default: problem },
  };
}

const streamEvents = {
  operationId: "streamEvents",
  summary: "Server-sent events. Each has a CloudEvent as its data, and its `sequence` as its id",
  description: whoMayCall(endpoints.listEvents.roles),
  tags: ["invoker"],
  parameters: [
    { name: "org", in: "path", required: true, schema: { type: "string" } },
    { name: "after", in: "query", schema: { type: "string", default: "latest" } },
    { name: "Last-Event-ID", in: "header", schema: { type: "string" } },
  ],
  responses: {
    200: { description: "The stream", content: { "text/event-stream": { schema: componentRef("Event") } } },
    default: problem,
  },
};

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = { [templateOf(eventStreamRoute)]: { get: streamEvents } };
  const schemas: Record<string, JsonSchema> = {
    Problem: componentSchema("Problem", problemDetails, "output"),
    Event: componentSchema("Event", platformEvent, "output"),
  };
  for (const endpoint of publicEndpoints.map(describeEndpoint)) {
    paths[endpoint.path] = { ...paths[endpoint.path], [endpoint.method.toLowerCase()]: operationOf(endpoint) };
    if (endpoint.hasBody) schemas[`${endpoint.name}Input`] = endpoint.input;
    schemas[`${endpoint.name}Output`] = endpoint.output;
  }
  return {
    openapi: "3.1.0",
    info: { title: "Onceward", version, license: { name: "Apache-2.0", identifier: "Apache-2.0" } },
    security: [{ key: [] }],
    paths,
    components: { securitySchemes: { key: { type: "http", scheme: "bearer" } }, schemas },
  };
}
