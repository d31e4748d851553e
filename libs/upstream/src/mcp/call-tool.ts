import {
  type Definition,
  isJsonObject,
  type JsonObject,
  type OutboundRequest,
  type SendResult,
} from "@onceward/contracts";
import { ambiguous } from "@onceward/egress";
import type { Attempt } from "../attempt.ts";
import { checkedHeaders } from "../request-headers.ts";
import { statelessRevision } from "./handshake.ts";
import { mirroredHeaders } from "./mirrored-headers.ts";
import type { RpcOutcome } from "./rpc.ts";
import type { Sessions } from "./sessions.ts";
import { answered, readToolCall, rpcErrorReply, toolReply } from "./tool-reply.ts";

type ToolRequest = Extract<OutboundRequest, { kind: "tool" }>;

export async function callTool(sessions: Sessions, tool: ToolRequest, attempt: Attempt, definition?: Definition) {
  let headers = checkedHeaders(tool.headers, attempt);
  const session = await sessions.ready(attempt);
  const params: JsonObject = { name: tool.name, arguments: tool.arguments };
  if (tool.meta) params._meta = tool.meta;
  if (session.revision === statelessRevision) {
    if (definition) headers = { ...headers, ...mirroredHeaders(definition.inputSchema, tool.arguments) };
  } else if (definition?.execution?.taskSupport === "required") params.task = {};
  return readToolCall(await sessions.request(session, { method: "tools/call", params, headers }, attempt));
}

/** An `error` reply means that the task itself ended badly. A poll that fails says nothing about the task. */
export async function pollTask(sessions: Sessions, taskId: string, attempt: Attempt): Promise<SendResult> {
  const session = await sessions.ready(attempt);
  const ask = (method: string) => sessions.request(session, { method, params: { taskId } }, attempt);
  const polled = await ask("tasks/get");
  if (polled.kind !== "rpc" || polled.result?.taskId !== taskId) return failedPoll(polled);
  const { status, result: task } = polled;
  if (task.status === "working" || task.status === "input_required") {
    return answered({ kind: "accepted", status, handle: { kind: "task", taskId } });
  }
  if (task.status === "cancelled") return answered({ kind: "error", status, text: "cancelled" });
  if (task.status !== "completed" && task.status !== "failed") return ambiguous("unreadable");

  // Revision 2025-11-25 keeps the result apart from the task.
  const apart = session.revision === statelessRevision ? undefined : await ask("tasks/result");
  if (apart && apart.kind !== "rpc") return ambiguous("unreadable");
  const reply = toolReply((apart ?? task).result, status);
  if (task.status === "completed" || reply?.kind === "error") return answered(reply);
  return answered(rpcErrorReply(isJsonObject(task.error) ? task.error : { message: task.statusMessage ?? "" }, status));
}

function failedPoll(outcome: RpcOutcome): SendResult {
  return outcome.kind === "not_sent" || outcome.kind === "ambiguous" ? outcome : ambiguous("unreadable");
}
