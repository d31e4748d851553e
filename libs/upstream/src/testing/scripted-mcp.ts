import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { json, type Seen } from "./listen.ts";

export type Turn = Seen & {
  id: number;
  params: Record<string, unknown>;
  response: ServerResponse;
  reply(result: unknown): void;
  fail(code: number, message?: string): void;
};

export const textResult = (value: unknown) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

/** The smallest MCP server, whose every answer a test can replace through `on`. */
export function scriptedMcp({ revision = "2025-11-25", stateful = true, lostStatus = 404 } = {}) {
  const modern = revision === "2026-07-28";
  const sessions = new Set<string>();
  const turns: Turn[] = [];
  const on: Record<string, (turn: Turn) => unknown> = {
    "tools/call": ({ reply, params }) => reply(textResult(params.arguments)),
    "tools/list": ({ reply }) => reply({ tools: [{ name: "echo", inputSchema: { type: "object" } }] }),
    ping: ({ reply }) => reply({}),
    ...(modern && {
      "server/discover": ({ reply }: Turn) => reply({ supportedVersions: [revision], capabilities: {} }),
    }),
    initialize({ response, id }) {
      const session = randomUUID();
      sessions.add(session);
      const result = { protocolVersion: revision, capabilities: {} };
      json(response, { jsonrpc: "2.0", id, result }, 200, stateful ? { "mcp-session-id": session } : {});
    },
  };

  function handle(seen: Seen, response: ServerResponse) {
    const { id, method = seen.body ? "response" : seen.method, params } = JSON.parse(seen.body || "{}");
    const reply = (result: unknown) => json(response, { jsonrpc: "2.0", id, result });
    const fail = (code: number, message = "") => json(response, { jsonrpc: "2.0", id, error: { code, message } });
    const session = seen.headers["mcp-session-id"] as string | undefined;
    if (stateful && !modern && method !== "initialize" && !sessions.has(session as string)) {
      return json(response, { error: { code: -32000, message: "No valid session" } }, session ? lostStatus : 400);
    }
    const turn = { ...seen, method, id, params, response, reply, fail };
    turns.push(turn);
    if (on[method]) return on[method](turn);
    return id === undefined || method === "response" ? response.writeHead(202).end() : fail(-32601);
  }

  return { handle, on, sessions, seen: (method: string) => turns.filter((turn) => turn.method === method) };
}
