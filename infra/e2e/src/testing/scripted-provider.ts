import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** An answer over plain HTTP. Any body but a string is sent as JSON. */
export type Scripted = { status?: number; headers?: Record<string, string>; body?: unknown };

type Route = (request: { query: URLSearchParams; body: string }) => Scripted;

/** A tool answers with an MCP result, or with `{ http }` in place of one. */
type Tool = { name: string; inputSchema: object; call?(args): object };

/** A provider that says exactly what a test tells it to, however wrong. */
export async function startScriptedProvider() {
  const routes = new Map<string, Route>();
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://provider");
    const route = routes.get(url.pathname) ?? (() => ({ status: 404 }));
    const { status = 200, headers, body = "" } = route({ query: url.searchParams, body: await text(request) });
    const isText = typeof body === "string";
    response.writeHead(status, { "content-type": isText ? "text/html" : "application/json", ...headers });
    response.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  function serve(path: string, route: Route): string {
    routes.set(path, route);
    return url + path;
  }

  return {
    url,
    serve,
    serveMcp: (path: string, tools: Tool[], headers = {}) =>
      serve(path, ({ body }) => ({ headers, ...answerMcp(body, tools) })),
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}

function answerMcp(body: string, tools: Tool[]): Scripted {
  if (body === "") return { status: 405 };
  const { id, method, params } = JSON.parse(body);
  const answer = (result) => result.http ?? { body: { jsonrpc: "2.0", id, result } };
  if (id === undefined) return { status: 202 };
  if (method === "ping") return answer({});
  if (method === "tools/list") return answer({ tools });
  if (method === "tools/call") return answer(tools.find(({ name }) => name === params.name).call(params.arguments));
  if (method !== "initialize") return { status: 400 };
  return answer({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "scripted", version: "1" },
  });
}
