import type { ServiceContext } from "@onceward/runtime";
import type { FastifyInstance, FastifyRequest } from "fastify";

export const traceparentOf = ({ headers }: FastifyRequest) => headers.traceparent as string | undefined;

/** Runs each API route that is added later in a span, which continues the caller's trace. MCP opens its own spans. */
export function traceRoutes(server: FastifyInstance, { tracing }: ServiceContext): void {
  server.addHook("onRoute", (route) => {
    const { url, method, handler } = route;
    if (!/^\/(v1|hooks)\//.test(url)) return;
    const name = `${method} ${url}`;
    const attributes = { "http.request.method": String(method), "http.route": url };
    route.handler = (request, reply) =>
      tracing.enter(name, { parent: traceparentOf(request), kind: "server", attributes }, async () =>
        handler.call(server, request, reply),
      );
  });
}
