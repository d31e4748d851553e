import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";

export type Received = {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
};

/** Text is sent as plain text and anything else as JSON. "drop" closes the connection without an answer. */
export type Answer = { status?: number; body?: unknown; headers?: Record<string, string> } | "drop";

export type HttpProvider = Awaited<ReturnType<typeof startHttpProvider>>;

/** One loopback server on which each test mounts an API of its own, below its own path. */
export async function startHttpProvider() {
  const apis: ((request: Received) => Answer | Promise<Answer>)[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://provider");
    const [, mount, path] = /^\/(\d+)(.*)$/.exec(pathname);
    const { method, headers } = request;
    const answer = await apis[mount]({
      method,
      path,
      query: Object.fromEntries(searchParams),
      headers,
      body: await text(request),
    });
    if (answer === "drop") return void request.socket.destroy();
    const isText = typeof answer.body === "string";
    response.writeHead(answer.status ?? 200, {
      "content-type": isText ? "text/plain" : "application/json",
      ...answer.headers,
    });
    response.end(isText ? answer.body : JSON.stringify(answer.body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    /** Returns the API's URL. */
    mount: (api: (typeof apis)[number]) => `${url}/${apis.push(api) - 1}`,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
