import { ProtocolErrorCode, SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import { type Json, maxCallBytes, type Principal, Problem } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Authenticator } from "../access/authenticator.ts";
import { openEventStream } from "../http/event-stream.ts";
import { readJsonBody } from "../http/read-input.ts";
import { callTool, runCall, runIfConfirmed, type Session, toToolResult } from "./call-tool.ts";
import { askToConfirm, passOnReply, sessionIdFor, sessionShowsForms } from "./older-clients.ts";
import { type PlainCall, readPlainCall } from "./plain-call.ts";
import { createSdkHandler, serverInfo, toProtocolError } from "./sdk-handler.ts";

type Route = { Params: { org: string } };

const modernFields = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: serverInfo } };

/** The catalogue and calls of one subject, for any MCP client. */
export function serveMcp(server: FastifyInstance, context: ServiceContext, authenticator: Authenticator, site: URL) {
  const { bus, stopping } = context;
  const leaveToSdk = createSdkHandler(context);

  function failure(id: PlainCall["id"], error: unknown) {
    const { code, message } = toProtocolError(bus.toProblem(error, "mcp"));
    return { jsonrpc: "2.0", id, error: { code, message } };
  }

  async function answerAtOnce(session: Session, { id, call, modern, capabilities }: PlainCall) {
    const result = await callTool(bus, session, call, capabilities);
    return { jsonrpc: "2.0", id, result: modern ? { ...modernFields, ...result } : result };
  }

  /** An older client is asked on the open response, which therefore becomes a stream. */
  async function answerOrAsk(request: FastifyRequest, reply: FastifyReply, session: Session, { id, call }: PlainCall) {
    const success = (answer: Parameters<typeof toToolResult>[0]) => ({
      jsonrpc: "2.0",
      id,
      result: toToolResult(answer),
    });
    const first = await runCall(bus, session, call);
    const { confirmation } = first;
    if (!confirmation) return success(first);
    const stream = openEventStream(reply, stopping);
    const data = await askToConfirm(bus, request, stream, confirmation)
      .then(async (given) => {
        if (given === undefined) return success(first);
        // The token may have expired while the user thought about it.
        await authenticator.forCall(request);
        return success(await runIfConfirmed(bus, session, call, confirmation.token, given));
      })
      .catch((error) => failure(id, error));
    await stream.send({ data });
    return stream.end();
  }

  server.route<Route>({
    method: ["POST", "GET", "DELETE"],
    url: "/mcp/:org",
    bodyLimit: maxCallBytes,
    async onRequest(request) {
      const { origin } = request.headers;
      if (origin !== undefined && origin !== site.origin)
        throw new Problem(403, "forbidden", "This origin is not allowed.");
      sessionOf(await authenticator.forCall(request), request.params.org);
    },
    async handler(request, reply) {
      const body = request.method === "POST" ? readMessage(request, reply) : undefined;
      if (reply.sent) return reply;
      const plain = body === undefined ? undefined : readPlainCall(request.headers, body);
      const principal = await (plain ? authenticator.forCall(request) : authenticator.now(request));
      const session = sessionOf(principal, request.params.org);

      if (plain) {
        const canAsk = !plain.modern && sessionShowsForms(request);
        return (canAsk ? answerOrAsk(request, reply, session, plain) : answerAtOnce(session, plain)).catch((error) => {
          if (error instanceof Problem && error.status === 401) throw error;
          return failure(plain.id, error);
        });
      }
      if (body !== undefined && passOnReply(bus, request, body)) return reply.code(202).send();
      const sessionId = body === undefined ? undefined : sessionIdFor(body);
      if (sessionId) reply.raw.setHeader("mcp-session-id", sessionId);
      return leaveToSdk(request, reply, session, body);
    },
  });
}

function sessionOf({ session, actor }: Principal, org: string): Session {
  if (session?.org === org) return { ...session, actor };
  throw new Problem(
    403,
    "forbidden",
    "This needs a session token of this organisation, from POST /v1/orgs/{org}/sessions.",
  );
}

function readMessage(request: FastifyRequest, reply: FastifyReply): Json | undefined {
  try {
    return readJsonBody(request);
  } catch (error) {
    const { status, message } = error as Problem;
    reply.code(status).send({ jsonrpc: "2.0", id: null, error: { code: ProtocolErrorCode.ParseError, message } });
    return undefined;
  }
}
