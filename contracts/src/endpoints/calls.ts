import { z } from "zod";
import { answer, call } from "../call.ts";
import type { Endpoints } from "../endpoint.ts";
import { json, jsonObject } from "../json.ts";
import { id, orgName } from "../names.ts";

export const callEndpoints = {
  call: {
    service: "invoker",
    route: "POST /v1/orgs/:org/calls",
    roles: ["platform"],
    summary: "Run a tool call that the model proposed",
    input: call.extend({ org: orgName }),
    output: answer,
    timeoutMs: 150_000,
  },
  dryRunCall: {
    service: "invoker",
    route: "POST /v1/orgs/:org/calls/dry-run",
    roles: ["platform", "administrator"],
    summary: "Explain the decision on a call. Lookups run; the call itself is never sent",
    input: call.extend({ org: orgName }),
    output: z.object({
      verdict: z.enum(["allowed", "needs_approval", "refused"]),
      refusal: answer.optional(),
      mappingVersionId: id.optional(),
      fingerprint: z.string().optional().describe("Calls with the same one are one action, which is sent once"),
      checks: z.array(z.string()),
      lookups: jsonObject.optional(),
      request: json.optional().describe("The first request that would be sent, without its credential"),
    }),
    timeoutMs: 150_000,
  },
} as const satisfies Endpoints;
