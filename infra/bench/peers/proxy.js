// A pass-through MCP proxy that checks and records nothing: the SDK's server in front of the SDK's client.
// It keeps one session on each side and answers in JSON, which is the quickest way that the SDK offers.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { PORT, PROVIDER_URL } = process.env;
const identity = { name: "proxy", version: "1" };

const client = new Client(identity);
await client.connect(new StreamableHTTPClientTransport(new URL(PROVIDER_URL)));

const server = new Server(identity, { capabilities: { tools: {} } });
server.setRequestHandler(CallToolRequestSchema, ({ params }) => client.callTool(params));
const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, enableJsonResponse: true });
await server.connect(transport);

createServer(async (request, response) => transport.handleRequest(request, response, await json(request))).listen(
  Number(PORT),
  "127.0.0.1",
  () => console.log("ready"),
);
