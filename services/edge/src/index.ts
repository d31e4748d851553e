import { readSettings, type Service } from "@onceward/runtime";
import { z } from "zod";
import { createAuthenticator } from "./access/authenticator.ts";
import { openCalls } from "./http/forward-call.ts";
import { serveEndpoints } from "./http/serve-endpoints.ts";
import { serveEventStream } from "./http/serve-event-stream.ts";
import { serveHealth } from "./http/serve-health.ts";
import { serveHooks } from "./http/serve-hooks.ts";
import { closeServer, createServer } from "./http/server.ts";
import { traceRoutes } from "./http/trace-routes.ts";
import { serveMcp } from "./mcp/serve-mcp.ts";
import { servePages } from "./pages/serve-pages.ts";
import { serveSignIn } from "./sign-in/serve-sign-in.ts";

export const edge: Service = {
  name: "edge",
  async start(context) {
    const settings = readSettings(context.env, {
      ONCEWARD_HOST: z.string().default("127.0.0.1"),
      ONCEWARD_PORT: z.coerce.number().int().min(1).max(65_535).default(8080),
      ONCEWARD_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
    });
    const { ONCEWARD_HOST: host, ONCEWARD_PORT: port, ONCEWARD_PUBLIC_URL: publicUrl } = settings;
    const server = createServer(context);
    const site = new URL(publicUrl ?? `http://${host.includes(":") ? `[${host}]` : host}:${port}`);
    const authenticator = createAuthenticator(context.bus, serveSignIn(server, context, site));
    const calls = openCalls(context.bus);

    traceRoutes(server, context);
    serveHealth(server, context);
    serveEndpoints(server, context, authenticator, calls);
    serveHooks(server, context);
    serveEventStream(server, context, authenticator);
    serveMcp(server, context, { authenticator, calls, site });
    server.register(servePages);

    context.onStop(() => closeServer(server));
    // A platform that is refused opens connections in bursts, and one that finds the queue full waits a second or more.
    await server.listen({ host, port, backlog: 4096 });
  },
};
