import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export type Seen = { method: string; url: string; headers: IncomingMessage["headers"]; body: string };
export type Handler = (seen: Seen, response: ServerResponse, request: IncomingMessage) => unknown;

/** A loopback server that records what reaches it. */
export async function listen(handle: Handler, tls?: ServerOptions) {
  const requests: Seen[] = [];
  async function serve(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const seen = { method: request.method as string, url: request.url as string, headers: request.headers, body };
    requests.push(seen);
    await handle(seen, response, request);
  }
  const server = tls ? createTlsServer(tls, serve) : createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    server,
    host,
    origin: `${tls ? "https" : "http"}://${host}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function json(response: ServerResponse, body: unknown, status = 200, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
