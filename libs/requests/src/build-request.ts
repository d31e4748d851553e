import type { Definition, Json, JsonObject, OutboundRequest, Proof, RemoteCall, Template } from "@onceward/contracts";
import { fill, type Scope } from "@onceward/expressions";
import { toHeaders } from "./headers.ts";
import { encodeRequest, partsOfOperation, partsOfTemplate } from "./http-request.ts";
import { setArgument } from "./set-argument.ts";
import { Unbuildable } from "./unbuildable.ts";

export type RequestSource = {
  call: RemoteCall;
  /** The pinned definition of `call.remote`. */
  definition?: Definition;
  scope: Scope;
  /** Passed through only when the call has neither `arguments` nor `request`. */
  modelArguments?: JsonObject;
  /** By the argument's path. For a hand-written request, the path starts with a part: `json.shopper.id`. */
  bind?: Record<string, Template>;
  idempotencyKey?: { place: Proof["idempotencyKey"]; value: string };
};

export type BuiltRequest = { ok: true; request: OutboundRequest } | { ok: false; detail: string };

/** Builds the call of an MCP tool, an OpenAPI operation or a hand-written request. It holds no credential. */
export function buildRequest(source: RequestSource): BuiltRequest {
  try {
    return { ok: true, request: toRequest(source, withServerValues(source, givenValues(source))) };
  } catch (error) {
    if (error instanceof Unbuildable) return { ok: false, detail: error.message };
    throw error;
  }
}

function givenValues({ call, scope, modelArguments = {} }: RequestSource): JsonObject {
  if (!call.request)
    return call.arguments ? (filled("arguments", call.arguments, scope) as JsonObject) : modelArguments;
  const { method: _method, path: _path, ...parts } = call.request;
  return filled("request", parts as Template, scope) as JsonObject;
}

/** These go in last, so that they win over anything that the model supplied. */
function withServerValues({ call, bind = {}, scope, definition, idempotencyKey }: RequestSource, given: JsonObject) {
  const schemaFor = (path: string) => (call.request ? schemaOfFlatPart(path) : definition?.inputSchema);
  let values = given;
  for (const [path, template] of Object.entries(bind)) {
    const value = filled(`bind.${path}`, template, scope);
    // Many providers read a blank filter as no filter, and would answer with everyone's data.
    if (typeof template === "string" && isBlank(value)) throw new Unbuildable(`bind.${path} has no value`);
    values = setArgument(values, path, value, schemaFor(path));
  }
  if (!idempotencyKey?.place || !("argument" in idempotencyKey.place)) return values;
  const { argument } = idempotencyKey.place;
  return setArgument(values, argument, idempotencyKey.value, schemaFor(argument));
}

/** Outside a body nothing nests, so `query.filter.owner` means the query parameter `filter.owner`. */
function schemaOfFlatPart(path: string): JsonObject | undefined {
  const [, part, name] = /^(params|query|headers)\.(.+)$/.exec(path) ?? [];
  return part && name ? { properties: { [part]: { properties: { [name]: {} } } } } : undefined;
}

function toRequest({ call, definition, idempotencyKey }: RequestSource, values: JsonObject): OutboundRequest {
  const { place, value: key = "" } = idempotencyKey ?? {};
  const keyHeaders: [string, Json][] = place && "header" in place ? [[place.header, key]] : [];
  const meta = place && "meta" in place ? { [place.meta]: key } : undefined;

  const parts = call.request
    ? partsOfTemplate(call.request, values)
    : definition?.http && partsOfOperation(definition.http, values);
  if (parts && meta) throw new Unbuildable("An HTTP request has no _meta to carry the idempotency key");
  if (parts) return encodeRequest({ ...parts, headers: [...parts.headers, ...keyHeaders] });

  if (call.remote === undefined) throw new Unbuildable("A call needs `remote` or `request`");
  return {
    kind: "tool",
    name: call.remote,
    arguments: values,
    ...(meta && { meta }),
    ...(keyHeaders.length > 0 && { headers: toHeaders(keyHeaders) }),
  };
}

function filled(where: string, template: Template, scope: Scope): Json {
  const result = fill(template, scope);
  if (!result.ok) throw new Unbuildable(`${where}: ${result.error}`);
  return result.value;
}

const isBlank = (value: Json) => value === null || value === "" || (Array.isArray(value) && value.length === 0);
