import type { Definition, OutboundRequest, SendResult } from "@onceward/contracts";
import type { Channel } from "@onceward/egress";
import type { Attempt } from "./attempt.ts";
import { pollStatusUrl, sendHttp } from "./http.ts";
import { callTool, pollTask } from "./mcp/call-tool.ts";
import { listTools } from "./mcp/list-tools.ts";
import { keepSessions } from "./mcp/sessions.ts";

export type Upstream = ReturnType<typeof openUpstream>;

/** A customer's MCP server or HTTP API. Nothing in here repeats a call. */
export function openUpstream(channel: Channel, url: URL) {
  const sessions = keepSessions(channel, url);
  return {
    /** Throws a `NotSentError` only if the request itself was never dispatched. */
    async send(request: OutboundRequest, attempt: Attempt, definition?: Definition): Promise<SendResult> {
      if (request.kind === "tool") return callTool(sessions, request, attempt, definition);
      if (request.kind === "http") return sendHttp(channel, url, request, attempt);
      const { handle } = request;
      if (handle.kind === "task") return pollTask(sessions, handle.taskId, attempt);
      return pollStatusUrl(channel, url, handle.path, attempt);
    },
    listTools: (attempt: Attempt) => listTools(sessions, attempt),
    close: sessions.close,
  };
}
