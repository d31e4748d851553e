import { endpoints, splitRoute } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import type { FastifyInstance } from "fastify";
import { apiHeaders } from "./serve-endpoints.ts";

type Route = { Params: { org: string; connection: string }; Body: Buffer | undefined };

/** A provider's events go on byte for byte, with their headers, because the invoker checks a signature over them. */
export function serveHooks(server: FastifyInstance, { bus }: ServiceContext): void {
  const { path } = splitRoute(endpoints.receiveProviderEvents.route);
  server.post<Route>(path, { bodyLimit: 1024 * 1024 }, async (request, reply) => {
    const { cookie: _, ...given } = request.headers;
    const headers = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, String(value)]));
    const body = request.body?.toString("base64") ?? "";
    const received = await bus.request("receiveProviderEvents", { ...request.params, headers, body });
    return reply.headers(apiHeaders).type("text/plain").send(received.reply);
  });
}
