import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { tools } from "../tools.ts";
import type { Books, Outcome, Request } from "./books.ts";

type RpcMessage = { id?: number | string; method: string; params: { name: string; arguments: Request } };

const mcpSteps = Object.values(tools).flatMap(({ over, steps }) => (over === "mcp" ? steps : []));
const listing = [...mcpSteps, "find"].map((name) => ({ name, inputSchema: { type: "object" } }));
const introduction = {
  protocolVersion: "2025-06-18",
  capabilities: { tools: {} },
  serverInfo: { name: "chaos", version: "1" },
};

/** Written without an SDK, because it has to break the protocol at chosen moments. */
async function answerMcp(books: Books, { id, method, params }: RpcMessage): Promise<Outcome> {
  const result = (result: object) => ({ status: 200, body: { jsonrpc: "2.0", id, result } });
  if (id === undefined) return { status: 202, body: {} };
  if (method === "initialize") return result(introduction);
  if (method === "tools/list") return result({ tools: listing });
  if (method === "ping") return result({});
  if (method !== "tools/call") {
    return { status: 400, body: { jsonrpc: "2.0", id, error: { code: -32601, message: "Method not found" } } };
  }
  const { name, arguments: request } = params;
  const outcome = await (name === "find"
    ? books.find(request.reference, request.step)
    : books.write({ ...request, step: name }));
  if (typeof outcome === "string" || ![200, 422].includes(outcome.status)) return outcome;
  return result({ content: [{ type: "text", text: JSON.stringify(outcome.body) }], isError: outcome.status !== 200 });
}

async function answer(books: Books, request: IncomingMessage): Promise<Outcome> {
  if (request.method !== "POST") return { status: 405, body: {} };
  const body = await json(request);
  if (request.url === "/mcp") return answerMcp(books, body as RpcMessage);
  const key = request.headers["idempotency-key"] as string | undefined;
  return books.write({ ...(body as Request), step: String(request.url).slice(1), key });
}

function send(response: ServerResponse, outcome: Outcome): void {
  const headers = { "content-type": "application/json" };
  if (outcome === "reset") response.destroy();
  else if (outcome === "garbled") response.writeHead(200, headers).end('{"status":"do');
  else response.writeHead(outcome.status, headers).end(JSON.stringify(outcome.body));
}

export type Provider = Awaited<ReturnType<typeof startProvider>>;

/** Serves the books on loopback: as an MCP server at /mcp, and as an HTTP API at /STEP. */
export async function startProvider(books: Books) {
  const server = createServer((request, response) => {
    answer(books, request).then(
      (outcome) => send(response, outcome),
      // The sender died in the middle of its body.
      () => response.destroy(),
    );
  });
  const listen = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  await listen(0);
  const { port } = server.address() as AddressInfo;

  function stop(): void {
    server.close();
    server.closeAllConnections();
  }

  return {
    url: `http://127.0.0.1:${port}`,
    stop,
    /** As in a careless deploy: requests under way lose their replies, and new ones are refused for a while. */
    async restart(downMs: number): Promise<void> {
      stop();
      await sleep(downMs);
      await listen(port);
    },
  };
}
