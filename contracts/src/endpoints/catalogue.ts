import { z } from "zod";
import { callContext } from "../call.ts";
import { type Endpoints, flag } from "../endpoint.ts";
import { jsonObject } from "../json.ts";
import { orgName } from "../names.ts";
import { catalogueFormat } from "../narrowing.ts";

const request = z.strictObject({
  org: orgName,
  format: catalogueFormat.default("mcp"),
  strict: flag.default(false).describe("Export for the provider's strict mode"),
  builtins: flag.default(false).describe("Include Onceward's own tool, check_operation"),
});

const catalogue = z.object({
  tools: z.array(jsonObject),
  leftOut: z
    .array(z.object({ tool: z.string(), reason: z.string() }))
    .optional()
    .describe("Tools that this format cannot express"),
  notStrict: z.array(z.string()).optional().describe("Tools that are offered, but not in strict mode"),
});

export const catalogueEndpoints = {
  getCatalogue: {
    service: "policy",
    route: "GET /v1/orgs/:org/tools",
    roles: ["platform", "administrator"],
    summary: "The tools that the model may be offered, in a provider's format",
    input: request,
    output: catalogue,
  },
  getCatalogueFor: {
    service: "policy",
    route: "POST /v1/orgs/:org/tools",
    roles: ["platform", "administrator"],
    summary: "The catalogue without the tools whose gate or roles this context does not pass",
    input: request.extend({ context: callContext }),
    output: catalogue,
  },
} as const satisfies Endpoints;
