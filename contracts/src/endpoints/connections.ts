import { z } from "zod";
import { type Endpoints, trusted } from "../endpoint.ts";
import type { Json } from "../json.ts";
import { connectionName, id, orgName } from "../names.ts";

const connection = z.strictObject({ org: orgName, name: connectionName });

/** The invoker's dealings with a connection as a whole. */
export const connectionEndpoints = {
  fetchListing: {
    service: "invoker",
    summary: "All pages of an MCP server's tools, unparsed, or the text of an OpenAPI URL. Fails unless complete",
    input: connection.extend({ draft: id.optional() }),
    output: trusted<{ url: string } & ({ kind: "mcp"; tools: Json[] } | { kind: "openapi"; document: string })>(),
    timeoutMs: 120_000,
  },
} as const satisfies Endpoints;
