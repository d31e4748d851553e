import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  CLIENT_CAPABILITIES_META_KEY,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from "@modelcontextprotocol/server";
import { type Json, type Problem, version } from "@onceward/contracts";
import type { Bus, ServiceContext } from "@onceward/runtime";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Calls } from "../http/forward-call.ts";
import { callTool, type Session, type ToolCall } from "./call-tool.ts";

export const serverInfo = { name: "onceward", version };

const instructions =
  "Each result has a `state`, the `next` step you may take, and what you may `say`. Only ok, empty and " +
  "confirmed_success mean success. For unknown or in_progress, use check_operation instead of trying again.";

export const toProtocolError = ({ status, message }: Problem) =>
  new ProtocolError(status < 500 ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError, message);

function serverFor(bus: Bus, calls: Calls, session: Session): Server {
  const server = new Server(serverInfo, { capabilities: { tools: {} }, instructions });
  const fail = (error: unknown): never => {
    throw toProtocolError(bus.toProblem(error, "mcp"));
  };
  server.setRequestHandler("tools/list", async ({ params }) => {
    if (params?.cursor !== undefined)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is only one page");
    const { org, context, actor } = session;
    const { tools } = await bus.request("getCatalogueFor", { org, context, builtins: true }, { actor }).catch(fail);
    return { tools: tools as Tool[] };
  });
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const call = { ...params, requestState: mcpReq.requestState(), inputResponses: mcpReq.inputResponses } as ToolCall;
    const capabilities = Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY);
    return callTool(calls, session, call, capabilities).catch(fail);
  });
  return server;
}

/** The official SDK, for both generations of the protocol. It builds a server for each request. */
export function createSdkHandler({ bus, stopping }: ServiceContext, calls: Calls) {
  const handler = createMcpHandler(({ authInfo }) => serverFor(bus, calls, authInfo?.extra?.session as Session));
  stopping.addEventListener("abort", () => void handler.close());
  const handle = toNodeHandler(handler);

  return (request: FastifyRequest, reply: FastifyReply, session: Session, body: Json | undefined): Promise<void> => {
    const auth = { token: "", clientId: session.actor.id, scopes: [], extra: { session } };
    return handle(Object.assign(request.raw, { auth }), reply.hijack().raw, body);
  };
}
