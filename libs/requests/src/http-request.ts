import {
  type HttpBinding,
  isJsonObject,
  type Json,
  type JsonObject,
  type OutboundRequest,
  type RequestTemplate,
} from "@onceward/contracts";
import { encodeFields, type Field } from "./form.ts";
import { toHeaders } from "./headers.ts";
import { fillPath } from "./path.ts";
import { Unbuildable } from "./unbuildable.ts";

/** An HTTP request whose values are known but not yet encoded. */
type Parts = {
  method: string;
  path: string;
  params: JsonObject;
  query: Field[];
  headers: [name: string, value: Json][];
  body?: { value: Json } & Omit<NonNullable<HttpBinding["body"]>, "argument">;
};

export const requestParts = ["params", "query", "headers", "json", "form"];

const mediaTypes = { json: "application/json", form: "application/x-www-form-urlencoded" };

/** `values` holds the filled parts of a hand-written request, by the part's name. */
export function partsOfTemplate({ method, path }: RequestTemplate, values: JsonObject): Parts {
  refuseUnplaced(values, requestParts);
  const { params, query, headers, json, form } = values;
  const parts: Parts = {
    method,
    path,
    params: isJsonObject(params) ? params : {},
    query: Object.entries(query ?? {}).map(([name, value]) => ({ name, value })),
    headers: Object.entries(headers ?? {}),
  };
  if (json !== undefined && form !== undefined) throw new Unbuildable("A request has `json` or `form`, not both");
  if (json !== undefined) parts.body = { encoding: "json", value: json };
  if (form !== undefined) parts.body = { encoding: "form", value: form };
  return parts;
}

export function partsOfOperation({ method, path, parameters, body }: HttpBinding, args: JsonObject): Parts {
  refuseUnplaced(args, [...parameters.map(({ argument }) => argument), body?.argument]);
  const given = parameters
    .filter(({ argument }) => Object.hasOwn(args, argument))
    .map((parameter) => ({ ...parameter, value: args[parameter.argument] as Json }));
  const entriesIn = (place: string) =>
    given.filter((parameter) => parameter.in === place).map(({ name, value }): [string, Json] => [name, value]);
  const bodyValue = body && args[body.argument];
  return {
    method,
    path,
    params: Object.fromEntries(entriesIn("path")),
    query: given.filter((parameter) => parameter.in === "query"),
    headers: entriesIn("header"),
    body: body && bodyValue !== undefined ? { ...body, value: bodyValue } : undefined,
  };
}

/** Dropping a value silently could drop the bind that limits a call to its subject, or an idempotency key. */
function refuseUnplaced(values: JsonObject, places: (string | undefined)[]): void {
  const unplaced = Object.keys(values).find((name) => !places.includes(name));
  if (unplaced !== undefined) throw new Unbuildable(`The request has no place for ${JSON.stringify(unplaced)}`);
}

export function encodeRequest({ method, path, params, query, headers, body }: Parts): OutboundRequest {
  const queryString = encodeFields(query);
  const target = fillPath(path, params) + (queryString && `?${queryString}`);
  if (!body) return { kind: "http", method, path: target, headers: toHeaders(headers) };
  const contentType = body.mediaType ?? mediaTypes[body.encoding];
  return {
    kind: "http",
    method,
    path: target,
    headers: toHeaders([["content-type", contentType], ...headers]),
    body: body.encoding === "json" ? JSON.stringify(body.value) : encodeForm(body),
  };
}

function encodeForm({ value, styles = {} }: NonNullable<Parts["body"]>): string {
  if (!isJsonObject(value)) throw new Unbuildable("A form body must be an object");
  const styleOf = (name: string) => (Object.hasOwn(styles, name) ? styles[name] : undefined);
  return encodeFields(Object.entries(value).map(([name, value]) => ({ name, value, style: styleOf(name) })));
}
