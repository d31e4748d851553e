import type { IncomingHttpHeaders } from "node:http";
import {
  CLIENT_CAPABILITIES_META_KEY,
  classifyInboundRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { isJsonObject, type Json } from "@onceward/contracts";
import type { ToolCall } from "./call-tool.ts";

export type PlainCall = {
  id: string | number;
  call: ToolCall;
  modern: boolean;
  capabilities?: unknown;
  traceparent?: string;
};

const modernRevision = "2026-07-28";

/**
 * Recognises a well-formed `tools/call`, which is then answered without building an SDK server for it. Whatever is
 * in doubt is left to the SDK, which knows the right error for each case.
 */
export function readPlainCall(headers: IncomingHttpHeaders, body: Json): PlainCall | undefined {
  if (!isJsonObject(body) || body.method !== "tools/call" || !isJsonObject(body.params)) return undefined;
  const { name, arguments: given = {}, _meta: meta, requestState, inputResponses } = body.params;
  if (typeof name !== "string" || !isJsonObject(given)) return undefined;

  const version = headers["mcp-protocol-version"] as string | undefined;
  const route = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: version, body });
  const { id } = body;
  const traceparent = isJsonObject(meta) && typeof meta.traceparent === "string" ? meta.traceparent : undefined;
  if (route.kind === "reject" || (typeof id !== "string" && typeof id !== "number")) return undefined;
  if (route.kind === "legacy") {
    const known = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
    return known ? { id, call: { name, arguments: given }, modern: false, traceparent } : undefined;
  }
  if (version !== modernRevision || headers["mcp-method"] !== "tools/call" || headers["mcp-name"] !== name) {
    return undefined;
  }
  const capabilities = isJsonObject(meta) ? meta[CLIENT_CAPABILITIES_META_KEY] : undefined;
  return {
    id,
    call: { name, arguments: given, requestState, inputResponses },
    modern: true,
    capabilities,
    traceparent,
  };
}
