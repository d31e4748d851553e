import { z } from "zod";
import { type Endpoints, staff, trusted } from "../endpoint.ts";
import { type Json, jsonObject } from "../json.ts";
import { connectionName, id, orgName, timestamp } from "../names.ts";

const connection = z.strictObject({ org: orgName, name: connectionName });

export const connectionStage = z.enum(["dns", "guard", "connect", "tls", "auth", "protocol"]);
export type ConnectionStage = z.infer<typeof connectionStage>;

export const connectionTest = z.object({
  ok: z.boolean(),
  stages: z.array(
    z.object({
      stage: connectionStage,
      state: z.enum(["passed", "failed", "skipped"]),
      detail: z.string().optional().describe("For a failure: what went wrong, and what to do"),
    }),
  ),
});
export type ConnectionTest = z.infer<typeof connectionTest>;

const usage = z.object({ used: z.number(), limit: z.number() });

export const connectionHealth = z.object({
  state: z.enum(["healthy", "needs_attention", "unreachable", "paused", "degraded"]),
  credential: z.object({ detail: z.string(), since: timestamp }).optional().describe("Present while it is refused"),
  openBreakers: z.array(z.object({ tool: z.string().optional().describe("Missing for the whole connection") })),
  pausedForMs: z.number().optional().describe("What is left of the server's Retry-After"),
  lastMinute: usage,
  underWay: usage,
});
export type ConnectionHealth = z.infer<typeof connectionHealth>;

/** The invoker's dealings with a connection as a whole. */
export const connectionEndpoints = {
  fetchListing: {
    service: "invoker",
    summary: "All pages of an MCP server's tools, unparsed, or the text of an OpenAPI URL. Fails unless complete",
    input: connection.extend({ draft: id.optional() }),
    output: trusted<{ url: string } & ({ kind: "mcp"; tools: Json[] } | { kind: "openapi"; document: string })>(),
    timeoutMs: 120_000,
  },
  testConnection: {
    service: "invoker",
    route: "POST /v1/orgs/:org/connections/:name/test",
    roles: ["administrator", "on_call"],
    summary: "Try a connection stage by stage, without calling a tool, and say what to do about the stage that fails",
    input: connection,
    output: connectionTest,
    timeoutMs: 120_000,
  },
  getConnectionHealth: {
    service: "invoker",
    route: "GET /v1/orgs/:org/connections/:name/health",
    roles: staff,
    summary: "A connection's credential, breakers and use of its limits. Nothing is sent to the server",
    input: connection,
    output: connectionHealth,
  },
  authoriseConnection: {
    service: "invoker",
    route: "POST /v1/orgs/:org/connections/:name/oauth/authorise",
    roles: ["administrator"],
    summary: "Begin the OAuth authorisation-code flow. Open the URL in a browser to give consent",
    input: connection,
    output: z.object({ url: z.string(), redirectUri: z.string(), expiresAt: timestamp }),
    timeoutMs: 45_000,
  },
  finishAuthorisation: {
    service: "invoker",
    route: "GET /v1/orgs/:org/connections/:name/oauth/callback",
    roles: "anyone",
    summary: "Where the authorisation server sends the browser back to. Each `state` works once",
    // Authorisation servers add parameters of their own.
    input: z.object({
      ...connection.shape,
      state: z.string().max(256),
      code: z.string().max(8192).optional(),
      iss: z.string().max(2048).optional(),
    }),
    output: z.object({ message: z.string() }),
    timeoutMs: 45_000,
  },
  getSubjectTokenKeys: {
    service: "invoker",
    route: "GET /v1/orgs/:org/connections/:name/jwks.json",
    roles: "anyone",
    summary: "The public key with which a server checks the subject tokens of this connection",
    input: connection,
    output: z.object({ keys: z.array(jsonObject) }),
  },
  resealSecrets: {
    service: "invoker",
    route: "POST /v1/master-key/reseal",
    roles: [],
    summary: "Seal a page of secrets again under the current master key. Repeat with `nextCursor` until there is none",
    input: z.strictObject({ cursor: z.string().max(512).optional() }),
    output: z.object({
      masterKeyId: z.string(),
      resealed: z.number(),
      failed: z.array(z.object({ org: z.string(), connection: z.string(), detail: z.string() })),
      nextCursor: z.string().optional(),
    }),
    timeoutMs: 120_000,
  },
} as const satisfies Endpoints;
