import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { createBank } from "./bank.ts";
import { bankConfig } from "./config.ts";
import { privateMarker } from "./records.ts";

export type BankServer = Awaited<ReturnType<typeof startBank>>;
export type Bank = ReturnType<BankServer["another"]>;

// The SDK would otherwise build one for each request.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

async function serveMcp(bank: ReturnType<typeof createBank>, request: IncomingMessage, response: ServerResponse) {
  const mcp = new Server({ name: "demo-bank", version: "1.0.0" }, { capabilities: { tools: {} }, jsonSchemaValidator });
  mcp.setRequestHandler(ListToolsRequestSchema, () => ({ tools: bank.definitions() }));
  mcp.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const outcome = await bank.call(params.name, params.arguments ?? {});
    if ("result" in outcome) return outcome.result;
    if (outcome.instead === "drop") response.destroy();
    else if (outcome.instead !== "hang") response.writeHead(outcome.instead.status).end(`${privateMarker} error page`);
    // The SDK must not answer as well.
    return new Promise<never>(() => {});
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.once("close", () => void mcp.close());
  await mcp.connect(transport);
  await transport.handleRequest(request, response);
}

/** Serves a bank over Streamable HTTP, behind a bearer token. */
export async function startBank({
  host = "127.0.0.1",
  port = 0,
  token = `bank_${randomBytes(16).toString("hex")}`,
} = {}) {
  const banks = new Map<string | undefined, ReturnType<typeof createBank>>();
  const server = createServer((request, response) => {
    const bank = banks.get(request.url);
    if (!bank) response.writeHead(404).end();
    else if (request.headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else if (request.method !== "POST") response.writeHead(405, { allow: "POST" }).end();
    else serveMcp(bank, request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, host), "listening");
  const origin = `http://${host}:${(server.address() as AddressInfo).port}`;

  function open(path: string) {
    const bank = createBank();
    const url = origin + path;
    banks.set(path, bank);
    return { ...bank, url, token, config: (org: string) => bankConfig({ org, url, token }) };
  }

  return {
    ...open("/mcp"),
    /** A bank with books of its own on the same port, so that tests which share a stack do not meet. */
    another: () => open(`/mcp/${banks.size}`),
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
