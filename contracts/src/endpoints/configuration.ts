import { z } from "zod";
import type { Endpoints } from "../endpoint.ts";
import { jsonObject } from "../json.ts";
import { orgName } from "../names.ts";
import { catalogueFormat } from "../narrowing.ts";

export const configurationEndpoints = {
  getCatalogue: {
    service: "policy",
    route: "GET /v1/orgs/:org/tools",
    roles: ["platform", "administrator"],
    summary: "The tools that the model may be offered, in a provider's format",
    input: z.strictObject({ org: orgName, format: catalogueFormat.default("mcp") }),
    output: z.object({ tools: z.array(jsonObject) }),
  },
} as const satisfies Endpoints;
