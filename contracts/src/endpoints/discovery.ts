import { z } from "zod";
import type { Endpoints } from "../endpoint.ts";
import { connectionName, orgName } from "../names.ts";

export const discoveryEndpoints = {
  discover: {
    service: "discovery",
    route: "POST /v1/orgs/:org/connections/:name/discover",
    roles: ["administrator"],
    summary: "List a connection's tools now. Answers once the listing is stored and drift applied",
    input: z.strictObject({
      org: orgName,
      name: connectionName,
      document: z.string().optional().describe("The OpenAPI text, for a connection whose `openapi` is a file"),
    }),
    output: z.object({ tools: z.int(), suspended: z.array(z.string()) }),
    timeoutMs: 180_000,
  },
} as const satisfies Endpoints;
