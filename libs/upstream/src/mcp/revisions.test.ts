import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CreateMessageResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, fromJsonSchema, McpServer as NewMcpServer } from "@modelcontextprotocol/server";
import { describe, test } from "vitest";
import { z } from "zod";
import { connectTo } from "../testing/connect.ts";
import { type Handler, json, scriptedMcp, textResult } from "../testing/index.ts";

const echoed = (result: unknown) => ({ kind: "answered", reply: { kind: "result", result } });

function olderSdkServer() {
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerTool("echo", { inputSchema: { word: z.string() } }, async ({ word }, { sendRequest }) => {
    if (word !== "sample") return textResult({ word });
    const sampling = { method: "sampling/createMessage", params: { messages: [], maxTokens: 1 } };
    return textResult(await sendRequest(sampling, CreateMessageResultSchema).catch(({ code }) => ({ declined: code })));
  });
  return server;
}

function streamable(enableJsonResponse: boolean): Handler {
  const sessions = new Map();
  return async ({ body, headers }, response, request) => {
    let transport = sessions.get(headers["mcp-session-id"]);
    if (!transport) {
      const onsessioninitialized = (id) => void sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        enableJsonResponse,
        onsessioninitialized,
      });
      await olderSdkServer().connect(transport);
    }
    await transport.handleRequest(request, response, body ? JSON.parse(body) : undefined);
  };
}

function httpSse(): Handler {
  let transport: SSEServerTransport;
  return async ({ method, url, body }, response, request) => {
    if (method === "GET") {
      transport = new SSEServerTransport("/messages", response);
      await olderSdkServer().connect(transport);
    } else if (url.startsWith("/messages"))
      await transport.handlePostMessage(request, response, JSON.parse(body)).catch(() => {});
    else response.writeHead(405).end();
  };
}

const mirroring = { type: "object", properties: { word: { type: "string", "x-mcp-header": "Word" } } };

function newerSdk(): Handler {
  const handler = createMcpHandler(
    () => {
      const server = new NewMcpServer({ name: "peer", version: "2" });
      server.registerTool("echo", { inputSchema: fromJsonSchema(mirroring) }, async (args) => textResult(args));
      return server;
    },
    { legacy: "reject" },
  );
  return async ({ method, url, headers, body }, response) => {
    const answer = await handler.fetch(new Request(`http://${headers.host}${url}`, { method, headers, body }));
    Readable.fromWeb(answer.body).pipe(response.writeHead(answer.status, Object.fromEntries(answer.headers)));
  };
}

describe.concurrent("against the official SDKs' servers", () => {
  test.for([
    ["Streamable HTTP with JSON replies", streamable(true), "2025-11-25", "streamable_http"],
    ["Streamable HTTP with event streams", streamable(false), "2025-11-25", "streamable_http"],
    ["HTTP+SSE", httpSse(), "2025-11-25", "http_sse"],
    ["the stateless revision", newerSdk(), "2026-07-28", "streamable_http"],
  ])(
    "lists and calls over %s, and negotiates once",
    async ([, handle, revision, transport], { expect, onTestFinished }) => {
      const peer = await connectTo(handle, onTestFinished);
      const listing = await peer.list();
      expect(listing).toMatchObject({ revision, transport, tools: [{ name: "echo" }] });
      const words = ["plain", " 卡片\r\nAuthorization: x", "=?base64?eA==?=", ""];
      const results = await Promise.all(words.map((word) => peer.call({ word }, { write: true }, listing.tools[0])));
      expect(results).toMatchObject(words.map((word) => echoed({ word })));
      expect(peer.requests.filter(({ body }) => body.includes("server/discover"))).toHaveLength(1);
    },
  );

  test.for([
    ["Streamable HTTP", streamable(false)],
    ["HTTP+SSE", httpSse()],
  ])("declines a server's sampling request over %s", async ([, handle], { expect, onTestFinished }) => {
    const peer = await connectTo(handle, onTestFinished);
    expect(await peer.call({ word: "sample" })).toMatchObject(echoed({ declined: -32601 }));
  });

  test("opens a new HTTP+SSE stream when the old one ends", async ({ expect, onTestFinished }) => {
    const peer = await connectTo(httpSse(), onTestFinished);
    await peer.call({ word: "first" });
    const closed = new Promise<void>((resolve) => peer.channel.onSocketClosed(resolve));
    peer.server.closeAllConnections();
    await closed;
    await expect.poll(() => peer.call({ word: "second" }, { write: true })).toMatchObject(echoed({ word: "second" }));
    expect(peer.requests.filter(({ body }) => body.includes("second"))).toHaveLength(1);
  });
});

describe.concurrent("negotiation", () => {
  test.for(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])(
    "speaks %s to a server that chooses it",
    async (revision, { expect, onTestFinished }) => {
      const mcp = scriptedMcp({ revision });
      const peer = await connectTo(mcp.handle, onTestFinished);
      expect(await peer.call({ n: 1 })).toMatchObject(echoed({ n: 1 }));
      expect(mcp.seen("tools/call")[0].headers["mcp-protocol-version"]).toBe(revision);
    },
  );

  test("sends no call to a server of an unknown revision", async ({ expect, onTestFinished }) => {
    const mcp = scriptedMcp({ revision: "2031-01-01" });
    const peer = await connectTo(mcp.handle, onTestFinished);
    expect(await peer.call()).toMatchObject({ kind: "not_sent", reason: "handshake_failed" });
    expect(mcp.seen("tools/call")).toEqual([]);
  });

  test("copes with a server that fails on the probe", async ({ expect, onTestFinished }) => {
    const mcp = scriptedMcp({ stateful: false });
    mcp.on["server/discover"] = ({ response }) => json(response, {}, 500);
    expect(await (await connectTo(mcp.handle, onTestFinished)).call()).toMatchObject(echoed({}));
  });

  test("learns a redirect within the origin from the handshake, not from a call", async ({
    expect,
    onTestFinished,
  }) => {
    const mcp = scriptedMcp();
    const peer = await connectTo(
      (seen, response) =>
        seen.url === "/mcp" ? response.writeHead(307, { location: "/mcp/" }).end() : mcp.handle(seen, response),
      onTestFinished,
    );
    expect(await peer.call({}, { write: true })).toMatchObject(echoed({}));
    expect(peer.requests.filter(({ body }) => body.includes("tools/call"))).toMatchObject([{ url: "/mcp/" }]);
  });

  test("G3: refuses an HTTP+SSE endpoint on another origin", async ({ expect, onTestFinished }) => {
    const other = await connectTo((_seen, response) => response.end(), onTestFinished);
    const peer = await connectTo(({ method }, response) => {
      if (method !== "GET") return response.writeHead(405).end();
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write(`event: endpoint\ndata: ${other.origin}/m\n\n`);
    }, onTestFinished);
    expect(await peer.call()).toMatchObject({ kind: "not_sent", reason: "handshake_failed" });
    expect(other.requests).toEqual([]);
  });

  test("keeps a subject's token out of the handshake, which subjects share", async ({ expect, onTestFinished }) => {
    const peer = await connectTo(scriptedMcp().handle, onTestFinished);
    await peer.call({}, { subject: { "onceward-subject": "jwt" }, credential: { authorization: "Bearer t" } });
    expect(peer.requests.map(({ headers }) => headers["onceward-subject"])).toEqual([
      undefined,
      undefined,
      undefined,
      "jwt",
    ]);
    expect(peer.requests.every(({ headers }) => headers.authorization === "Bearer t")).toBe(true);
  });
});
