import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import { type Json, maxCallBytes, type Principal, Problem } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Authenticator } from "../access/authenticator.ts";
import type { Calls } from "../http/forward-call.ts";
import { readJsonBody } from "../http/read-input.ts";
import { plainCallAnswerer } from "./answer-plain-call.ts";
import type { Session } from "./call-tool.ts";
import { passOnReply, sessionIdFor } from "./older-clients.ts";
import { readPlainCall } from "./plain-call.ts";
import { createSdkHandler } from "./sdk-handler.ts";

type Route = { Params: { org: string } };
type Parts = { authenticator: Authenticator; calls: Calls; site: URL };

/** The catalogue and calls of one subject, for any MCP client. */
export function serveMcp(server: FastifyInstance, context: ServiceContext, { authenticator, calls, site }: Parts) {
  const { bus } = context;
  const leaveToSdk = createSdkHandler(context, calls);
  const answerPlainCall = plainCallAnswerer(context, authenticator, calls);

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

      if (plain) return answerPlainCall(request, reply, session, plain);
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
