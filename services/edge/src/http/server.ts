import { Problem } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from "fastify";

/** A server that answers every error as an RFC 9457 problem, and hands each route its body as bytes. */
export function createServer({ bus }: ServiceContext): FastifyInstance {
  function answerError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
    sendProblem(reply, fromFastify(error, request) ?? bus.toProblem(error, request.routeOptions.url ?? "http"));
  }

  const server = fastify({
    // Covers receiving a request, not answering it.
    requestTimeout: 60_000,
    routerOptions: { maxParamLength: 1024 },
    // Requests that arrive while the server closes are answered properly, since the bus outlives it.
    return503OnClosing: false,
    frameworkErrors: answerError,
  });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  server.setErrorHandler(answerError);
  server.setNotFoundHandler(({ method }, reply) =>
    sendProblem(reply, new Problem(404, "no_such_route", `Nothing answers ${method} here. See /docs for the routes.`)),
  );
  return server;
}

/** Waits for the requests under way, but not for their connections, which would stay alive for over a minute. */
export async function closeServer(server: FastifyInstance): Promise<void> {
  const sweep = setInterval(() => server.server.closeIdleConnections(), 100);
  await server.close().finally(() => clearInterval(sweep));
}

function fromFastify({ code, statusCode, message }: FastifyError, request: FastifyRequest): Problem | undefined {
  if (statusCode === undefined || statusCode >= 500) return undefined;
  if (code !== "FST_ERR_CTP_BODY_TOO_LARGE") return new Problem(statusCode, "bad_request", message);
  return new Problem(413, "too_large", `This route takes a body of at most ${request.routeOptions.bodyLimit} bytes.`);
}

function sendProblem(reply: FastifyReply, problem: Problem): void {
  if (problem.status === 401) reply.header("www-authenticate", 'Bearer realm="onceward"');
  if (problem.status === 429 || problem.status === 503) reply.header("retry-after", "1");
  reply.code(problem.status).type("application/problem+json").send(JSON.stringify(problem));
}
