import { setMaxListeners } from "node:events";
import { endpoints, eventStreamRoute } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import type { FastifyInstance } from "fastify";
import type { Authenticator } from "../access/authenticator.ts";
import { requireRole } from "../access/require-role.ts";
import { openEventStream } from "./event-stream.ts";

type Route = { Params: { org: string }; Querystring: { after?: string }; Headers: { "last-event-id"?: string } };

const waitSeconds = 20;

/** The organisation's events as they happen. After any trouble the stream ends, and the client resumes it. */
export function serveEventStream(server: FastifyInstance, context: ServiceContext, authenticator: Authenticator): void {
  const { bus, stopping } = context;
  setMaxListeners(0, stopping);

  server.get<Route>(eventStreamRoute, { exposeHeadRoute: false }, async (request, reply) => {
    const { org } = request.params;
    const authorise = async () => requireRole(await authenticator.now(request), endpoints.listEvents.roles, org);
    await authorise();
    const after = request.headers["last-event-id"] || request.query.after || "latest";
    let page = await bus.request("listEvents", { org, after });

    const stream = openEventStream(reply, stopping);
    stream.ended.addEventListener("abort", stream.end);
    try {
      if (page.items.length === 0) await stream.send({ id: page.after });
      while (!stream.ended.aborted) {
        for (const event of page.items)
          if (!stream.ended.aborted) await stream.send({ id: event.sequence, data: event });
        page = await bus.request("listEvents", { org, after: page.after, wait: waitSeconds });
        // A key that was revoked in the meantime gets nothing more.
        await authorise();
      }
    } catch (error) {
      bus.toProblem(error, "event stream");
    }
    stream.end();
  });
}
