import { isJsonObject, type Json, Problem } from "@onceward/contracts";
import { parseJson } from "@onceward/json";
import type { FastifyRequest } from "fastify";

const utf8 = new TextDecoder("utf-8", { fatal: true });
const jsonMediaType = /^application\/([\w.-]+\+)?json\s*(;|$)/i;

/** No body at all reads as an empty object. */
export function readJsonBody({ body, headers }: FastifyRequest, maxDepth?: number): Json {
  if (!(body instanceof Buffer) || body.length === 0) return {};
  if (!jsonMediaType.test(headers["content-type"] ?? "")) {
    throw new Problem(415, "unsupported_media_type", "Send the body as JSON, with Content-Type: application/json.");
  }
  const parsed = parseJson(decode(body), { inexactNumbers: "refuse", maxDepth });
  if (!parsed.ok) throw new Problem(400, parsed.cause === "syntax" ? "invalid_json" : parsed.cause, parsed.detail);
  return parsed.value;
}

function decode(body: Buffer): string {
  try {
    return utf8.decode(body);
  } catch {
    throw new Problem(400, "invalid_json", "Not valid UTF-8");
  }
}

/** Roles were checked for the path, so a body or query that names anything else is refused. */
export function withPathParameters(given: unknown, parameters: Record<string, string>): object {
  if (!isJsonObject(given)) throw new Problem(400, "invalid_json", "Expected a JSON object");
  for (const [name, value] of Object.entries(parameters)) {
    if (Object.hasOwn(given, name) && given[name] !== value) {
      throw Problem.invalid([{ path: [name], message: "Differs from the path" }]);
    }
  }
  return { ...given, ...parameters };
}
