import { SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import { type Answer, Problem } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Authenticator } from "../access/authenticator.ts";
import { openEventStream } from "../http/event-stream.ts";
import type { Calls } from "../http/forward-call.ts";
import { traceparentOf } from "../http/trace-routes.ts";
import { callTool, runCall, runIfConfirmed, type Session, toToolResult } from "./call-tool.ts";
import { askToConfirm, sessionShowsForms } from "./older-clients.ts";
import type { PlainCall } from "./plain-call.ts";
import { serverInfo, toProtocolError } from "./sdk-handler.ts";

const modernFields = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: serverInfo } };
const attributes = { "mcp.method.name": "tools/call" };

/** Answers a well-formed `tools/call` of either generation, without the SDK. */
export function plainCallAnswerer(
  { bus, stopping, tracing }: ServiceContext,
  authenticator: Authenticator,
  calls: Calls,
) {
  function failure(id: PlainCall["id"], error: unknown) {
    const { code, message } = toProtocolError(bus.toProblem(error, "mcp"));
    return { jsonrpc: "2.0", id, error: { code, message } };
  }

  async function answerAtOnce(session: Session, { id, call, modern, capabilities }: PlainCall) {
    const result = await callTool(calls, session, call, capabilities);
    return { jsonrpc: "2.0", id, result: modern ? { ...modernFields, ...result } : result };
  }

  /** An older client is asked on the open response, which therefore becomes a stream. */
  async function answerOrAsk(request: FastifyRequest, reply: FastifyReply, session: Session, { id, call }: PlainCall) {
    const success = (answer: Answer) => ({
      jsonrpc: "2.0",
      id,
      result: toToolResult(answer),
    });
    const first = await runCall(calls, session, call);
    const { confirmation } = first;
    if (!confirmation) return success(first);
    const stream = openEventStream(reply, stopping);
    const data = await askToConfirm(bus, request, stream, confirmation)
      .then(async (given) => {
        if (given === undefined) return success(first);
        // The token may have expired while the user thought about it.
        await authenticator.forCall(request);
        return success(await runIfConfirmed(calls, session, call, confirmation.token, given));
      })
      .catch((error) => failure(id, error));
    await stream.send({ data });
    return stream.end();
  }

  return async (request: FastifyRequest, reply: FastifyReply, session: Session, plain: PlainCall) => {
    const parent = plain.traceparent ?? traceparentOf(request);
    const canAsk = !plain.modern && sessionShowsForms(request);
    try {
      return await tracing.enter<unknown>("tools/call", { parent, kind: "server", attributes }, () =>
        canAsk ? answerOrAsk(request, reply, session, plain) : answerAtOnce(session, plain),
      );
    } catch (error) {
      if (error instanceof Problem && error.status === 401) throw error;
      return failure(plain.id, error);
    }
  };
}
