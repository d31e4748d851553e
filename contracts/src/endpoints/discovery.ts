import { z } from "zod";
import { definition } from "../definition.ts";
import { type Endpoints, pageOf, paging, staff } from "../endpoint.ts";
import { connectionName, id, orgName, text, timestamp } from "../names.ts";
import { proposal } from "../proposal.ts";

const connection = z.strictObject({ org: orgName, name: connectionName });

const setAside = z
  .array(z.object({ name: z.string(), reason: z.string() }))
  .describe("Definitions that cannot be used, each with the reason");

export const discoveryEndpoints = {
  discover: {
    service: "discovery",
    route: "POST /v1/orgs/:org/connections/:name/discover",
    roles: ["administrator"],
    summary: "List a connection's tools now. Answers once the listing is stored and drift applied",
    input: connection.extend({
      document: z.string().optional().describe("The OpenAPI text, for a connection whose `openapi` is a file"),
      draft: id.optional().describe("A connection version that `apply` is trying. Its listing goes to policy alone"),
    }),
    output: z.object({ tools: z.int(), suspended: z.array(z.string()), setAside }),
    timeoutMs: 180_000,
  },
  listDiscoveredTools: {
    service: "discovery",
    route: "GET /v1/orgs/:org/connections/:name/tools",
    roles: staff,
    summary: "The tools of the latest complete listing, by name, each with a proposed mapping",
    input: connection.extend({ ...paging, limit: paging.limit.unwrap().default(500) }),
    output: pageOf(definition.extend({ proposal, changedAt: timestamp })).extend({
      setAside,
      listedAt: timestamp.optional(),
      failure: z
        .object({ at: timestamp, detail: z.string() })
        .optional()
        .describe("Why the latest attempt to list failed, if it did"),
    }),
  },
  listDefinitionHistory: {
    service: "discovery",
    route: "GET /v1/orgs/:org/connections/:name/history",
    roles: staff,
    summary: "Each time that a remote tool was added, changed or removed, newest first",
    input: connection.extend({ remote: text(256).optional(), ...paging }),
    output: pageOf(
      z.object({
        remote: z.string(),
        change: z.enum(["added", "changed", "removed"]),
        at: timestamp,
        definition: definition.optional(),
      }),
    ),
  },
} as const satisfies Endpoints;
