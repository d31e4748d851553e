import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { NotSentError } from "@onceward/egress";
import type { HeaderMap } from "../attempt.ts";

type Mirror = { path: string[]; header: string };

const keyword = "x-mcp-header";
const token = /^[\w!#$%&'*+.^`|~-]+$/;
const mirrorableTypes: Json[] = ["string", "integer", "boolean"];
const holdsData = new Set(["const", "default", "enum", "examples"]);
const holdsNamedSchemas = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);

const mirrorsBySchema = new WeakMap<JsonObject, Mirror[] | "invalid">();

/** The arguments that a schema wants copied into headers. */
export function mirrorsOf(inputSchema: JsonObject): Mirror[] | "invalid" {
  let mirrors = mirrorsBySchema.get(inputSchema);
  if (!mirrors) {
    const found: Mirror[] = [];
    const valid = collect(inputSchema, [], found) && new Set(found.map(({ header }) => header)).size === found.length;
    mirrors = valid ? found : "invalid";
    mirrorsBySchema.set(inputSchema, mirrors);
  }
  return mirrors;
}

/** `path` is undefined once the way from the root has led through anything but `properties`. */
function collect(schema: Json | undefined, path: string[] | undefined, found: Mirror[]): boolean {
  if (Array.isArray(schema)) return schema.every((each) => collect(each, undefined, found));
  if (!isJsonObject(schema)) return true;
  const name = schema[keyword];
  if (name !== undefined) {
    const [type = null, ...others] = [schema.type].flat().filter((each) => each !== "null");
    if (!path?.length || typeof name !== "string" || !token.test(name)) return false;
    if (others.length > 0 || !mirrorableTypes.includes(type)) return false;
    found.push({ path, header: `mcp-param-${name.toLowerCase()}` });
  }
  return Object.entries(schema).every(([key, value]) => {
    if (holdsData.has(key)) return true;
    if (!holdsNamedSchemas.has(key) || !isJsonObject(value)) return collect(value, undefined, found);
    const below = (property: string) => (path && key === "properties" ? [...path, property] : undefined);
    return Object.entries(value).every(([property, child]) => collect(child, below(property), found));
  });
}

/** Every name starts with `mcp-param-` and every value is printable, so an argument cannot forge another header. */
export function mirroredHeaders(inputSchema: JsonObject, args: JsonObject): HeaderMap {
  const mirrors = mirrorsOf(inputSchema);
  if (mirrors === "invalid") throw new NotSentError("invalid_request", `The tool's use of ${keyword} is not valid.`);
  const headers: HeaderMap = {};
  for (const { path, header } of mirrors) {
    const value = path.reduce<Json | undefined>(
      (parent, key) => (isJsonObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined),
      args,
    );
    if (value !== undefined && typeof value !== "object") headers[header] = headerValue(String(value));
  }
  return headers;
}

export function headerValue(text: string): string {
  const isPlain = /^[!-~]([ -~]*[!-~])?$/.test(text) && !(text.startsWith("=?base64?") && text.endsWith("?="));
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
