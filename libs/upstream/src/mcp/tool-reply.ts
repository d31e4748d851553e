import { isJsonObject, type Json, type JsonObject, type Reply, type SendResult } from "@onceward/contracts";
import { ambiguous } from "@onceward/egress";
import { errorReply, isSuccess, resultOf } from "../response.ts";
import type { RpcOutcome } from "./rpc.ts";

export const answered = (reply: Reply | undefined): SendResult =>
  reply ? { kind: "answered", reply } : ambiguous("unreadable");

/** What the outcome of `tools/call` means. */
export function readToolCall(outcome: RpcOutcome): SendResult {
  if (outcome.kind === "not_sent" || outcome.kind === "ambiguous") return outcome;
  const { status } = outcome;
  if (outcome.kind === "rpc")
    return answered(outcome.error ? rpcErrorReply(outcome.error, status) : toolReply(outcome.result, status));
  if (isSuccess(outcome)) return answered(status === 202 ? { kind: "accepted", status } : undefined);
  return answered(errorReply(outcome));
}

export function rpcErrorReply(error: JsonObject, status: number): Reply {
  return { kind: "error", status, text: typeof error.message === "string" ? error.message : "", result: error };
}

/** Undefined for anything that is not recognisably a tool's result. */
export function toolReply(result: Json | undefined, status: number): Reply | undefined {
  if (!isJsonObject(result)) return undefined;
  const { resultType = "complete", content, structuredContent, isError } = result;
  // Revision 2025-11-25 nests the task, and the later extension does not.
  const task = resultType === "task" ? result : content === undefined && result.task;
  if (isJsonObject(task)) {
    const { taskId } = task;
    return typeof taskId === "string" ? { kind: "accepted", status, handle: { kind: "task", taskId } } : undefined;
  }
  if (resultType === "input_required") return { kind: "error", status, text: "input_required" };
  if (resultType !== "complete" || (!Array.isArray(content) && structuredContent == null && !isError)) return undefined;
  const value = structuredContent ?? resultOf(textIn(content));
  return isError
    ? { kind: "error", status, text: textIn(content), result: value }
    : { kind: "result", status, result: value };
}

function textIn(content: Json | undefined): string {
  const blocks = Array.isArray(content) ? content.filter(isJsonObject) : [];
  return blocks.flatMap(({ type, text }) => (type === "text" && typeof text === "string" ? text : [])).join("\n");
}
