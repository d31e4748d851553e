import type { OutboundRequest, SendResult } from "@onceward/contracts";
import { annotate, currentTraceparent, inSpan, type Metrics } from "@onceward/runtime";
import type { Permit } from "../sending/sender.ts";

type Options = Parameters<Permit["send"]>[1] & {
  url: string;
  /** Set where the provider must see the very same body again on a resend. */
  sameBody?: boolean;
};

export type Send = ReturnType<typeof observedSend>;

/** Sends under a permit, in a span that follows OpenTelemetry's MCP, GenAI and HTTP conventions. */
export function observedSend(metrics: Metrics) {
  const durations = metrics.seconds("onceward_provider_request_duration_seconds", "Requests to customers' servers", [
    "outcome",
  ]);

  return (permit: Permit, request: OutboundRequest, options: Options): Promise<SendResult> =>
    inSpan(
      () => spanOf(request, new URL(options.url)),
      async () => {
        const startedAt = performance.now();
        const sent = await permit.send(withTraceparent(request, options), options);
        durations.observe(
          { outcome: sent.kind === "answered" ? sent.reply.kind : sent.kind },
          (performance.now() - startedAt) / 1000,
        );
        annotate({
          "error.type": errorTypeOf(sent),
          "http.response.status_code": sent.kind === "answered" ? sent.reply.status : undefined,
        });
        return sent;
      },
    );
}

function spanOf(request: OutboundRequest, { hostname, port, protocol }: URL) {
  const server = { "server.address": hostname, "server.port": Number(port || (protocol === "https:" ? 443 : 80)) };
  const span = (name: string, attributes: object) => ({
    name,
    kind: "client" as const,
    attributes: { ...server, ...attributes },
  });
  // A path is left out, because it can hold arguments.
  const http = (method: string) => span(method, { "http.request.method": method });
  if (request.kind === "http") return http(request.method);
  if (request.kind === "poll")
    return request.handle.kind === "task" ? span("tasks/get", { "mcp.method.name": "tasks/get" }) : http("GET");
  return span(`tools/call ${request.name}`, {
    "mcp.method.name": "tools/call",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": request.name,
  });
}

function withTraceparent(request: OutboundRequest, { sameBody }: Options): OutboundRequest {
  const traceparent = currentTraceparent();
  if (!traceparent || request.kind === "poll") return request;
  const headers = { ...request.headers, traceparent };
  return request.kind === "tool" && !sameBody
    ? { ...request, headers, meta: { ...request.meta, traceparent } }
    : { ...request, headers };
}

function errorTypeOf(sent: SendResult): string | undefined {
  if (sent.kind !== "answered") return sent.kind === "not_sent" ? sent.reason : sent.cause;
  if (sent.reply.kind !== "error") return undefined;
  return sent.reply.status < 300 ? "tool_error" : String(sent.reply.status);
}
